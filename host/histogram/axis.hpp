// The column that lies along a histogram's axis, in order.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "host/column/rounding.hpp"
#include "kilochain/histogram.hpp"

namespace kilochain::histogram {

struct Axis {
  std::vector<double> sorted;
  std::vector<Tie> ties;  ///< at least two
};

/// Reads the first of `columns` at the rows in which none is blank, and fills in the names, rows
/// and ties of `result`. Throws InputError unless it holds two different values.
Axis read_axis(const Table& table, const std::vector<std::size_t>& columns, Histogram& result);

/// The extreme values, and the midpoints between neighbours.
std::vector<double> midpoint_edges(const Axis& axis);

/// Appends a bin that holds `count` events, which were looked for along `exposure` of the axis.
void add_rate(Histogram& result, double count, double exposure);

}  // namespace kilochain::histogram
