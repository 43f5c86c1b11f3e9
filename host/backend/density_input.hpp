// The host's copy of what a compiled density reads, and the room that it needs.
#pragma once

#include <optional>
#include <vector>

#include "kernels/density.hpp"

namespace kilochain {

/// The rows of a kernels::RowSet.
struct PackedRows {
  std::vector<double> values;
  std::vector<int> groups;
  std::vector<kernels::Segment> segments;
  int row_count = 0;
};

struct DensityInput {
  PackedRows rows;
  std::optional<PackedRows> subset;  ///< a stand-in for a long table, to search on
  double total_weight = 0;           ///< of either
  std::vector<int> group_sizes;
  int slots = 0;
  int sums = 0;
};

}  // namespace kilochain
