// Labellings that cannot be folded onto one, since the priors' bounds differ, are separate peaks.
#pragma once

#include <string>

#include "host/inference/peaks.hpp"

namespace kilochain {

/// Climbs from every swap of two members at every peak, until that leads to no new peak.
void search_swaps(Target& target, PeakList& list, bool single_precision, RandomEngine& random);

/// For a search that finds one peak alone: a sentence if a swap leads to another of some weight.
std::string doubt_about_swaps(Target& target, const Labellings& labellings, const Peak& peak,
                              RandomEngine& random);

}  // namespace kilochain
