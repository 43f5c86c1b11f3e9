// Runs a test on each back end.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>

#include "kilochain/fit.hpp"

namespace kilochain {
class Device;
}

namespace kilochain::test {

enum class Backend : std::uint8_t { cpu, grid, cuda };

std::ostream& operator<<(std::ostream& out, Backend backend);

/// Where there is no GPU, cuda is skipped, or fails if KILOCHAIN_REQUIRE_GPU is set.
class EveryBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;
};

std::unique_ptr<Device> open_device(Backend backend, const std::string& source);

/// Runs `options.threads` threads even on a machine with fewer cores.
Result fit_with(Backend backend, const Table& table, const std::string& model,
                const Options& options = {});

}  // namespace kilochain::test
