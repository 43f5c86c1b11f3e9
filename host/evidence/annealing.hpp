// Estimators that move particles along a path of temperatures.
#pragma once

#include "host/evidence/measure.hpp"

namespace kilochain {

/// Annealed importance sampling from the proposal to the posterior, for when the two overlap too
/// little for one bridge, as in hundreds of dimensions.
Measure anneal_from_proposal(const SampledPosterior& posterior);

/// Many independent islands of tempered SMC from the prior.
Measure temper_from_prior(const SampledPosterior& posterior);

}  // namespace kilochain
