// The search in hundreds of latent values. Their highest point is of no use: there they fit the
// noise, and a scale has shrunk to nothing. Annealed particles find the mass instead.
#pragma once

#include <optional>

#include "host/inference/exploration.hpp"

namespace kilochain {

/// Nothing if no particle keeps a finite density.
std::optional<Exploration> anneal_to_bulk(Target& target, RandomEngine& random);

}  // namespace kilochain
