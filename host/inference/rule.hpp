// Fits the weights of a sample of a long table's rows, so that near the peaks it sums to the whole
// table's log likelihood.
//
// Within a few sd of a peak, each row's term is all but a low polynomial of the parameters. So the
// terms span a small space, and weights that are right at a few more points than a quadratic has
// coefficients are right between them too. This is the calibration estimator of survey sampling
// (Deville and Sarndal 1992), with the terms at those points as its auxiliary variables.
#pragma once

#include "host/inference/population.hpp"

namespace kilochain {

/// Makes Extent::fitted_rule agree with all the rows around these peaks, in the model's
/// coordinates. False if no positive weights do.
bool fit_rule(Target& target, const std::vector<Ellipsoid>& peaks, RandomEngine& random);

/// Whether a rule is within a fraction of a unit of all the rows around them.
bool rule_holds(Target& target, Extent rule, const std::vector<Ellipsoid>& peaks,
                RandomEngine& random);

}  // namespace kilochain
