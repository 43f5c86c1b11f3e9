// Runs two independent jobs at once, where the device allows it.
#pragma once

#include <tbb/parallel_invoke.h>

#include "host/backend/device.hpp"

namespace kilochain {

template <class First, class Second>
void side_by_side(const Device& device, const First& first, const Second& second) {
  if (device.geometry().shared) {
    tbb::parallel_invoke(second, first);  // the last is the one that this thread runs
  } else {
    first();
    second();
  }
}

}  // namespace kilochain
