// The first observed quantity against its one predictor, with the posterior of the curve.
#pragma once

#include <optional>

#include "host/predict/finished_run.hpp"
#include "kilochain/predictions.hpp"

namespace kilochain {

/// Nothing unless the distribution's centre follows one column, or one latent value that a column
/// measures.
std::optional<Regression> regression_of(const FinishedRun& run);

}  // namespace kilochain
