// The posterior of two parameters, computed on a grid with no sampling.
#pragma once

#include <optional>

#include "host/predict/finished_run.hpp"
#include "kilochain/predictions.hpp"

namespace kilochain {

/// The draws only choose the range. Nothing unless the model has two free parameters.
std::optional<PosteriorGrid> posterior_grid(const FinishedRun& run);

}  // namespace kilochain
