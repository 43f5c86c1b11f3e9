// The summary of a fit that people read.
#pragma once

#include <string>

#include "kilochain/result.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

/// Rows, parameters, components, modes, warnings and a verdict. Ends with a newline.
std::string summary_text(const Result& result, const Table& table);

}  // namespace kilochain
