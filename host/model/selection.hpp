// Chooses the rows that a model can use.
#pragma once

#include <vector>

#include "host/model/interpreter.hpp"
#include "host/model/row_choice.hpp"
#include "host/model/specification.hpp"
#include "kilochain/result.hpp"

namespace kilochain::model {

struct SelectedRows {
  Selection selection;
  std::vector<BlankColumn> blanks;
};

/// Skips the rows in which a needed cell is blank, or whose weight is zero. Throws InputError if
/// none is left.
SelectedRows select_rows(const Specification& model, const Table& table,
                         const RowChoice& choice = {});

/// For each node, an expression that is nonzero in the rows where its value matters. A `where` on
/// the data needs only the branch that a row takes. Column statistics leave out blanks, so they
/// make no row unusable, but with `statistics` the cells that they do read count as needed.
std::map<int, Expr> needs(const Specification& model, bool statistics);

}  // namespace kilochain::model
