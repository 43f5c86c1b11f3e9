// Finds the step to which a column was rounded, from its values alone.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace kilochain {

/// Values that differ by no more than this, as 0.1 + 0.2 and 0.3 do, are one.
inline double float_noise(double value) {
  return 4 * std::numeric_limits<double>::epsilon() * std::abs(value);
}

struct Tie {
  double value;
  std::size_t rows;
};

/// The distinct values of `sorted`, which ascends.
std::vector<Tie> ties_of(std::span<const double> sorted);

/// Between two of them.
double least_gap(const std::vector<Tie>& ties);

/// Near a value x, the recorded values lie step + relative * x apart.
struct Rounding {
  double step = 0;
  double relative = 0;
};

/// The step is the smallest gap between values, unless many rows are heaped on a coarser grid. Then
/// it is that grid's spacing, which goes to `relative` if the values are `on_log_scale`. Only
/// differences and counts are used, so the result follows a change of units or origin.
/// The step is 0 if the values are all equal.
Rounding find_rounding(const std::vector<Tie>& ties, bool on_log_scale);

}  // namespace kilochain
