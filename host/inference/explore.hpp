// The global search: optimisers from the prior and from the data, and islands of tempered SMC.
// Each finds what the other misses: a needle has no volume, and a broad mode need have no height.
#pragma once

#include "host/inference/exploration.hpp"

namespace kilochain {

/// `effort` multiplies the starts and the particles. Throws InputError if no start has a finite
/// density.
Exploration explore(Target& target, int effort = 1);

}  // namespace kilochain
