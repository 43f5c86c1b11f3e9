// The place, width and rounding of a column, to which a mixture's priors are scaled.
#pragma once

#include <span>

#include "host/column/rounding.hpp"

namespace kilochain {

struct ColumnScale {
  ColumnScale() = default;
  /// `sorted` holds at least two different values, all positive if they are `on_log_scale`.
  ColumnScale(std::span<const double> sorted, bool on_log_scale);

  /// The recording step at a component's location, on the scale of its arguments.
  double step_at(double location) const;
  /// A component's location in the column's units.
  double in_column_units(double location) const;
  /// A cut at `bound` on rounded values acts half a step beyond the last value that it keeps. That
  /// is the lowest for a `side` of -1, and the highest for 1.
  double edge(double bound, int side) const;

  bool on_log_scale = false;
  Rounding rounding;
  double lowest = 0;  ///< this and the next are in the column's units
  double highest = 0;
  double middle = 0;  ///< of the range; this and the next two are on the components' scale
  double half_range = 0;
  double width = 0;  ///< an sd that outliers do not inflate
};

}  // namespace kilochain
