// Recognises a component that has collapsed onto one value of the data.
#pragma once

#include <string>
#include <vector>

#include "host/model/table_model.hpp"

namespace kilochain::model {

/// See Model::collapses.
std::vector<std::string> find_collapses(TableModel& model, const Points& points);

}  // namespace kilochain::model
