// Checks every cell and constant that a model will read.
#pragma once

#include "host/model/interpreter.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

/// Throws InputError, naming line and column, for text where a number is needed, a result that is
/// not finite, or a value that its distribution does not allow.
void check_values(const Specification& model, const Selection& selection, Interpreter& constants);

}  // namespace kilochain::model
