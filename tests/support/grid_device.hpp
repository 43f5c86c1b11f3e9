// A stand-in for a GPU: its scalar kernels and its launch geometry, run on the host.
#pragma once

#include <memory>
#include <string>

#include "host/backend/device.hpp"

namespace kilochain::test {

std::unique_ptr<Device> open_grid(const std::string& source);

}  // namespace kilochain::test
