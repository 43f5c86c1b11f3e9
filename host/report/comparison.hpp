// The summaries of a comparison.
#pragma once

#include <string>

#include "kilochain/report.hpp"

namespace kilochain {

/// The last lines of `text_of`: which model is favoured, and how strongly.
std::string comparison_verdict(const Comparison& comparison);

}  // namespace kilochain
