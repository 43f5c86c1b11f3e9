// The effective sample size of split chains.
#pragma once

#include "host/diagnostics/chains.hpp"

namespace kilochain {

/// N / tau, where tau = -1 + 2 sum_t rho(t) is cut off by Geyer's (1992) initial monotone sequence
/// and rho(t) = 1 - (W - autocovariance(t)) / ((n - 1) / n W + B) (Vehtari et al. 2021).
/// At most N log10(N), and N for a constant. Takes what centre() leaves and returns.
double effective_size(const SplitChains& centred, const ChainMoments& moments);

}  // namespace kilochain
