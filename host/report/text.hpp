// The summary of a fit that people read.
#pragma once

#include <string>
#include <vector>

#include "kilochain/report.hpp"

namespace kilochain {

/// The last sentence of `text_of`: whether to rely on the numbers.
std::string fit_verdict(const Result& result);

/// Two of its sections, which other summaries share.
std::string rows_section(const Rows& rows, const Table& table);
std::string warnings_section(const std::vector<std::string>& warnings);

}  // namespace kilochain
