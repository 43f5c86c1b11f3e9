// Finds the one peak of a regression by Newton's method, in place of the global search.
#pragma once

#include <optional>

#include "host/inference/exploration.hpp"

namespace kilochain {

/// Nothing unless the model's form and the peak itself show that there is no other.
std::optional<Exploration> solve_regression(Target& target, RandomEngine& random);

}  // namespace kilochain
