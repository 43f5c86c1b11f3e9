// The density that a fit gives an observed quantity, as a curve with bands.
#pragma once

#include "host/predict/finished_run.hpp"
#include "kilochain/predictions.hpp"

namespace kilochain {

/// The points crowd where the curve is steep, so that it shows even a very narrow component.
FittedDensity fitted_density(const FinishedRun& run, const model::Observation& observation,
                             const Observed& observed);

}  // namespace kilochain
