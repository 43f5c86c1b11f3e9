// Recognises a curve that passes through its rows exactly, so that their scatter shrinks to
// nothing.
#pragma once

#include <string>
#include <vector>

#include "host/model/table_model.hpp"

namespace kilochain::model {

/// For each point, the cause if a fitted scale there has fallen to the rounding of float64, with
/// rows still within it; otherwise "".
std::vector<std::string> find_exact_fits(TableModel& model, const Points& points);

}  // namespace kilochain::model
