// A model's generated code when there is no table.
#pragma once

#include <string>

#include "kilochain/fit.hpp"

namespace kilochain::model {

/// What TableModel::source is for a table with the columns that the model names. A model that
/// observes nothing is taken as the priors of a caller's likelihood.
/// Throws InputError for a fault that the text alone shows.
std::string source_without_table(const ModelText& text);

}  // namespace kilochain::model
