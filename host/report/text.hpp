// The summary of a fit that people read.
#pragma once

#include <string>
#include <vector>

#include "kilochain/result.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

/// Rows, parameters, components, modes, warnings and a verdict. Ends with a newline.
std::string summary_text(const Result& result, const Table& table);

/// Its last sentence: whether to rely on the numbers.
std::string fit_verdict(const Result& result);

/// Two of its sections, which other summaries share.
std::string rows_section(const Rows& rows, const Table& table);
std::string warnings_section(const std::vector<std::string>& warnings);

}  // namespace kilochain
