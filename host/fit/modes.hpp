// Lists a posterior's separate modes, with their weights.
#pragma once

#include "host/inference/draws.hpp"
#include "host/inference/proposal.hpp"
#include "kilochain/result.hpp"

namespace kilochain {

/// The parts of `metric` that the draws show to be separate, heaviest first, if there are several.
std::vector<Mode> find_modes(const Proposal& metric, const Draws& draws,
                             const std::vector<Parameter>& parameters);

}  // namespace kilochain
