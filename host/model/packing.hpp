// Lays out a table for the row loop: identical rows merged into weighted ones, and rows of equal
// weight side by side in segments, so that the loop itself never sees a weight.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "host/backend/density_input.hpp"
#include "host/model/emit.hpp"
#include "host/model/mesh_weights.hpp"

namespace kilochain::model {

class RowPacker {
 public:
  /// Rows are ordered, and subsets stratified, by `observed`; or `by_group`, if there are groups.
  RowPacker(const GeneratedCode& code, const Selection& selection, Interpreter& constants,
            Expr observed, bool by_group);

  /// Also fills in the packed row of each selected row.
  PackedRows all(std::vector<int>& packed_row_of) const;

  /// Adds the subsets and rules that would save work, given its `rows` and `one_column`.
  void add_stand_ins(int dimension, DensityInput& input) const;

 private:
  struct Entry {
    double key;
    int row;
  };
  struct Weighted {
    int row;
    double weight;
  };

  /// About `size` rows that stand in for all of them: one from each run of neighbouring observed
  /// values, weighted by the run's length. Runs are short where values are sparse, so a rare
  /// component far from the rest keeps its rows.
  PackedRows subset(int size) const;
  void sample(std::span<const Entry> entries, int size, std::vector<Weighted>& merged) const;
  /// The same for each group, so that a rare one has rows to weigh. A row goes by its rarest group.
  PackedRows sample_of_groups(int size) const;

  /// A quadrature rule, for a log density that is a smooth function of the observed value alone.
  /// The range is cut into panels; in each, eight rows near the Chebyshev points get weights that
  /// sum polynomials of degree 7 over the panel's rows exactly.
  PackedRows condensed(int panels) const;

  void condense(std::span<const Entry> panel, std::size_t most_rows, double widest,
                std::vector<Weighted>& rule) const;
  bool precedes(int a, int b) const;
  void append(std::vector<Weighted>& merged, Weighted next) const;
  PackedRows pack(std::vector<Weighted> merged, int segment_rows) const;
  /// `order` holds the rows by rising weight, and `counts` how many there are of each weight.
  PackedRows pack(const std::vector<int>& order, const std::map<double, int>& counts,
                  int segment_rows) const;

  std::vector<Values> columns_;
  const std::vector<Grouping>& groupings_;
  int segment_rows_;
  int row_cost_;
  bool quadratic_;
  std::optional<MeshWeights> mesh_;
  std::vector<Entry> sorted_;
};

}  // namespace kilochain::model
