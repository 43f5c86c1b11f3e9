// Each orbit's velocities folded on its period, and the periodogram of what all of them leave.
#pragma once

#include "host/predict/finished_run.hpp"
#include "kilochain/predictions.hpp"

namespace kilochain {

/// Adds nothing unless the model fits orbits.
void add_orbit_curves(const FinishedRun& run, Predictions& predictions);

}  // namespace kilochain
