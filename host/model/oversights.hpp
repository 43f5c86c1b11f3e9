// What the table says about its own making, and the model ignores.
#pragma once

#include <string>
#include <vector>

#include "host/model/table_model.hpp"

namespace kilochain::model {

/// A warning for each cut on an observed column that the model does not truncate to, and for each
/// column of limit flags beside one that it does not read.
std::vector<std::string> find_oversights(TableModel& model);

}  // namespace kilochain::model
