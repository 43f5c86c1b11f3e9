// The host's copy of what a compiled density reads, and the room that it needs.
#pragma once

#include <optional>
#include <vector>

#include "kernels/density.hpp"

namespace kilochain {

/// What a kernels::Mesh points to.
struct PackedMesh {
  std::vector<kernels::MeshRow> rows;
  std::vector<kernels::MeshTerm> terms;
  std::vector<float> edges;
};

/// The rows of a kernels::RowSet.
struct PackedRows {
  std::vector<double> values;
  std::vector<int> groups;
  std::vector<kernels::Segment> segments;
  int row_count = 0;
  PackedMesh mesh;
  int row_cost = 1;  ///< in rows that need no quadrature

  /// The work of one evaluation, in rows: closing a segment is worth about five.
  int cost() const { return row_count + 5 * static_cast<int>(segments.size()); }
};

/// The points at which a fitted rule is made exact, around one peak: a third more than a quadratic
/// has coefficients.
constexpr int rule_probes(int dimension) { return 2 * (dimension + 1) * (dimension + 2) / 3 + 8; }

struct DensityInput {
  PackedRows rows;
  std::vector<PackedRows> subsets;  ///< stand-ins for a long table, to search on; shortest first
  /// Whether the rows differ in one column alone. If not, the stand-in is only a random sample.
  bool one_column = false;
  /// Quadrature rules for the sum over a long column, from coarse to fine.
  std::vector<PackedRows> condensed;
  /// For a long table of several columns, a sample whose segments' weights are yet to be fitted.
  std::optional<PackedRows> rule_to_fit;
  double total_weight = 0;  ///< of any of these
  std::vector<int> group_sizes;
  int slots = 0;
  int sums = 0;
};

}  // namespace kilochain
