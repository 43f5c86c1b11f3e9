// Decides whether the row loop may run in float32 on this model and table.
#pragma once

#include "host/inference/population.hpp"

namespace kilochain {

struct Precision {
  bool single = false;
  double offset = 0;  ///< the mean of the log density in that precision, less that in float64
};

/// float32 if it adds under 0.01 of noise to the log density at these points of the posterior.
Precision choose_precision(Target& target, const Points& points);

}  // namespace kilochain
