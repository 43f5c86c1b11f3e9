// Lays out a table for the row loop: identical rows merged into weighted ones, and rows of equal
// weight side by side in segments, so that the loop itself never sees a weight.
#pragma once

#include <vector>

#include "host/backend/density_input.hpp"
#include "host/model/emit.hpp"

namespace kilochain::model {

class RowPacker {
 public:
  /// Subsets are stratified by `observed`.
  RowPacker(const GeneratedCode& code, const Selection& selection, Interpreter& constants,
            Expr observed);

  /// Also fills in the packed row of each selected row.
  PackedRows all(std::vector<int>& packed_row_of) const;

  /// About `size` rows that stand in for all of them: one from each run of neighbouring observed
  /// values, weighted by the run's length. Runs are short where values are sparse, so a rare
  /// component far from the rest keeps its rows.
  PackedRows subset(int size) const;

 private:
  struct Entry {
    double key;
    int row;
  };
  struct Weighted {
    int row;
    int weight;
  };

  bool precedes(int a, int b) const;
  void append(std::vector<Weighted>& merged, Weighted next) const;
  /// Returns where each of `merged` went.
  std::vector<int> pack(const std::vector<Weighted>& merged, PackedRows& packed) const;

  std::vector<const Values*> columns_;
  const std::vector<Grouping>& groupings_;
  int segment_rows_;
  std::vector<Entry> sorted_;
};

}  // namespace kilochain::model
