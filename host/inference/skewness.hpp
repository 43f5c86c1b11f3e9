// Fits the skew of each whitened coordinate of a proposal's one component.
#pragma once

#include "host/inference/population.hpp"

namespace kilochain {

/// The hubs' skews, from the draws' third moments, as far as those stand out from their noise.
void skew_hubs(StudentComponent& component, const Points& draws);

/// Each spoke's centre, slopes, scale and skew, by matching the gradients at points of the
/// posterior (Hyvarinen 2005). The noise is that of the misfit, not of the draws, so a few hundred
/// points serve thousands of spokes. A spoke that is far from a skewed normal is left as it is.
void match_spokes(StudentComponent& component, const Evaluated& points);

}  // namespace kilochain
