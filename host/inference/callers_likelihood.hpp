// Asks the caller's callback for the likelihood at a population's trials.
#pragma once

#include <vector>

#include "host/backend/buffer.hpp"
#include "kilochain/density.hpp"

namespace kilochain {

/// `exchange` is laid out by kernels::SuppliedRows, and `prepare` has put the values in it. `point`
/// holds the log priors.
void ask_caller(const Likelihood& likelihood, Device& device, MatrixBuffer& exchange,
                const MatrixBuffer& point, bool with_gradients);

}  // namespace kilochain
