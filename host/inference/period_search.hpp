// A best-first search over the sets of periods of a model's orbits.
#pragma once

#include "host/inference/peaks.hpp"

namespace kilochain {

/// Tries other periods for one orbit at a time, from the best summits, until none is left that
/// could lead anywhere. Adds the peaks to the list, and returns the plains (see find_plains).
std::vector<StudentComponent> search_periods(Target& target, PeakList& list, bool single_precision,
                                             RandomEngine& random);

}  // namespace kilochain
