// Measures the shape of a peak.
#pragma once

#include <optional>

#include "host/inference/climb.hpp"

namespace kilochain {

/// The normal distribution whose gradient matches the density's one standard deviation out along
/// each axis. Unlike the Hessian at the summit, that makes sense at a kink, a wall or a plateau.
/// `probes` needs 2 d chains. Unless all coordinates are hubs, this is the optimiser's own guess.
Ellipsoid measure_peak(Population& probes, const Summit& summit, int hubs);

/// The same for hubs and the spokes of the last grouping, whose diagonal takes one pair of probes
/// for each parameter. Nothing if the density is not concave there.
std::optional<Ellipsoid> measure_hubs(Target& target, const Summit& middle);

/// The same at the top, if a few of Newton's steps reach that from `start`.
std::optional<Ellipsoid> ascend_hubs(Target& target, Summit start);

}  // namespace kilochain
