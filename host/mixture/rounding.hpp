// Finds the step to which a column was rounded, from its values alone.
#pragma once

#include <span>

namespace kilochain {

/// Near a value x, the recorded values lie step + relative * x apart.
struct Rounding {
  double step = 0;
  double relative = 0;
};

/// The step is the smallest gap between values, unless many rows are heaped on a coarser grid. Then
/// it is that grid's spacing, which goes to `relative` if the values are `on_log_scale`. Only
/// differences and counts are used, so the result follows a change of units or origin.
/// `sorted` ascends. The step is 0 if the values are all equal.
Rounding find_rounding(std::span<const double> sorted, bool on_log_scale);

}  // namespace kilochain
