// The models of a comparison, before any table is seen.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kilochain/fit.hpp"

namespace kilochain {

/// Each model's stem; where those clash its path, then its path and extension, then its position.
std::vector<std::string> distinct_names(std::span<const ModelText> models);

/// Throws InputError if they are too few, or the options would give no evidences.
void check_comparison(std::span<const ModelText> models, const Options& options);

}  // namespace kilochain
