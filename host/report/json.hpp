// The summary of a fit that programs read.
#pragma once

#include <string>

#include "kilochain/result.hpp"

namespace kilochain {

/// One object and a newline, without draws or per-row values. Numbers round-trip, and those that
/// are not finite are null. Bytes that are not UTF-8 become U+FFFD.
std::string summary_json(const Result& result);

}  // namespace kilochain
