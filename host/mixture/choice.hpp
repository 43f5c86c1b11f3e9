// Chooses among the fitted counts, and says how far the choice can be trusted.
#pragma once

#include <vector>

#include "kilochain/mixture.hpp"

namespace kilochain {

/// `fits` holds consecutive counts, ascending, and at least one.
MixtureChoice choose(std::vector<MixtureFit> fits);

}  // namespace kilochain
