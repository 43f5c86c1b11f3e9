// The summaries of a comparison.
#pragma once

#include <string>

#include "kilochain/compare.hpp"

namespace kilochain {

/// Rows, a line for each model, any sequence, warnings and a verdict. Ends with a newline.
std::string comparison_text(const Comparison& comparison, const Table& table);

/// Its last lines: which model is favoured, and how strongly.
std::string comparison_verdict(const Comparison& comparison);

/// One object and a newline, written by the rules of summary_json.
std::string comparison_json(const Comparison& comparison);

}  // namespace kilochain
