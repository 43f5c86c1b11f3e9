// Bridge sampling between the posterior and the proposal, from what the jumps have already seen.
#pragma once

#include "host/evidence/measure.hpp"

namespace kilochain {

/// From the run's own draws, at no further cost.
Measure bridge(const SampledPosterior& posterior);

/// Runs the chains on until the error reaches the goal or the budget is spent. Gives up at once if
/// the budget could not bring the error under `worthwhile`.
Measure bridge_to_goal(const SampledPosterior& posterior, double worthwhile);

}  // namespace kilochain
