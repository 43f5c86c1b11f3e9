// Adapts the coordinates of parameters under a hierarchical prior, and of angles, to the data.
#pragma once

#include "host/inference/climb.hpp"

namespace kilochain {

/// Gives the model the likelihood's slope and curvature along its anchored coordinates at a good
/// point. Earlier points then lose their meaning.
void anchor_coordinates(Target& target, const Summit& best);

}  // namespace kilochain
