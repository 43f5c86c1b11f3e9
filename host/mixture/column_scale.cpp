#include "host/mixture/column_scale.hpp"

#include <cmath>
#include <numeric>

namespace kilochain {
namespace {

/// The interquartile range of a normal distribution, in sds.
constexpr double normal_quartile_range = 1.349;

}  // namespace

ColumnScale::ColumnScale(std::span<const double> sorted, bool on_log_scale)
    : on_log_scale(on_log_scale),
      rounding(find_rounding(ties_of(sorted), on_log_scale)),
      lowest(sorted.front()),
      highest(sorted.back()) {
  const auto at = [&](std::size_t rank) {
    return on_log_scale ? std::log(sorted[rank]) : sorted[rank];
  };
  const std::size_t last = sorted.size() - 1;
  middle = std::midpoint(at(0), at(last));
  half_range = at(last) - middle;
  const double quartile_range = at(last - last / 4) - at(last / 4);
  // Where one value fills the middle half, the quartiles say nothing.
  width = quartile_range > step_at(at(last / 2)) / 2 ? quartile_range / normal_quartile_range
                                                     : half_range / 2;
}

double ColumnScale::step_at(double location) const {
  return on_log_scale ? rounding.step * std::exp(-location) + rounding.relative : rounding.step;
}

double ColumnScale::in_column_units(double location) const {
  return on_log_scale ? std::exp(location) : location;
}

double ColumnScale::edge(double bound, int side) const {
  const double last = side < 0 ? lowest : highest;
  const double step = rounding.step + rounding.relative * last;
  return std::abs(bound - last) <= 1.001 * step ? last + side * step / 2 : bound;
}

}  // namespace kilochain
