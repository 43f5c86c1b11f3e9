// Turns rows into cells: one for each distinct place on the axis, and the least that a block holds.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "host/histogram/axis.hpp"
#include "host/histogram/partition.hpp"

namespace kilochain::histogram {

template <class Block>
struct Cells {
  std::vector<Block> data;
  std::vector<double> edges;  ///< one more
};

/// A cell's exposure is its bins' width, so gaps between bins count as not observed.
Cells<RateBlock> count_cells(const Table& table, std::size_t centres, std::size_t counts,
                             std::optional<std::size_t> widths, const Axis& axis,
                             Histogram& result);

Cells<LevelBlock> measurement_cells(const Table& table, std::size_t places, std::size_t values,
                                    std::size_t errors, const Axis& axis, const Rows& rows);

}  // namespace kilochain::histogram
