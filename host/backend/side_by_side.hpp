// Runs two independent jobs at once, where that is allowed.
#pragma once

#include <tbb/parallel_invoke.h>

namespace kilochain {

template <class First, class Second>
void side_by_side(bool allowed, const First& first, const Second& second) {
  if (allowed) {
    tbb::parallel_invoke(second, first);  // the last is the one that this thread runs
  } else {
    first();
    second();
  }
}

}  // namespace kilochain
