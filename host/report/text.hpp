// The summary of a fit that people read.
#pragma once

#include <string>
#include <vector>

#include "kilochain/result.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

/// Rows, parameters, components, modes, warnings and a verdict. Ends with a newline.
std::string summary_text(const Result& result, const Table& table);

/// A line for each warning.
std::string warnings_section(const std::vector<std::string>& warnings);

}  // namespace kilochain
