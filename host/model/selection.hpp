// Chooses the rows that a model can use, and checks every cell and constant that it will read.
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

/// Skips the rows in which a needed cell is blank. Throws InputError if none is left.
SelectedRows select_rows(const Specification& model, const Table& table,
                         const RowChoice& choice = {});

/// Throws InputError, naming line and column, for text where a number is needed, a result that is
/// not finite, or a value that its distribution does not allow.
void check_values(const Specification& model, const Selection& selection, Interpreter& constants);

}  // namespace kilochain::model
