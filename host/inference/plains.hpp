// The mass where an orbit is too weak to show, and so may have any period. It is a plain with
// thousands of low bumps, which no optimiser sees as a whole.
#pragma once

#include "host/inference/peaks.hpp"

namespace kilochain {

/// For each orbit that the best peak could do without: that peak with the orbit spread over its
/// prior, as far as the data allow. One shape for each place in the order of periods; the weights
/// are only shares of that orbit's plain.
std::vector<StudentComponent> find_plains(Target& target, const PeakList& list,
                                          bool single_precision, RandomEngine& random);

}  // namespace kilochain
