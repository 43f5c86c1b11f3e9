// Answers a request for predictions.
#pragma once

#include "host/predict/finished_run.hpp"
#include "kilochain/predictions.hpp"

namespace kilochain {

/// Throws InputError for a negative count, or if the predictions from a run that keeps this many
/// draws would take more than half of the machine's memory.
void check_predictions(const model::TableModel& model, const PredictionOptions& request,
                       double kept_draws);

/// The observed values, if anything is asked for. They need no draws.
std::vector<Observed> list_observed(model::TableModel& model, const PredictionOptions& request);

/// All that the run's options ask for. Throws Interrupted, and as `check_predictions` does.
Predictions make_predictions(const FinishedRun& run);

}  // namespace kilochain
