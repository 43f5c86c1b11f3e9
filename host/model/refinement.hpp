// Checks a likelihood's quadratures against finer ones, where the posterior lies.
#pragma once

#include <optional>
#include <string>

#include "host/model/table_model.hpp"

namespace kilochain::model {

/// A fault, if the finer rules would change the posterior or the evidence. A few draws are enough.
std::optional<std::string> find_coarse_quadrature(TableModel& model, const Points& draws);

}  // namespace kilochain::model
