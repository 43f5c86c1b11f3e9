// The estimators that a textbook starts with. None is the default; each is checked against it.
#pragma once

#include "host/evidence/measure.hpp"

namespace kilochain {

inline constexpr int most_quadrature_dimensions = 3;

/// The trapezoid rule, refined until it settles. The error is the last change.
Measure quadrature(const SampledPosterior& posterior);

/// The mean likelihood over draws from the prior.
Measure prior_monte_carlo(const SampledPosterior& posterior);

/// The density's integral over a ball, divided by the share of the draws that lie in the ball.
Measure neighbour_count(const SampledPosterior& posterior);

/// The sum over the peaks of a normal's integral. It has no error of its own.
double laplace(const SampledPosterior& posterior);

}  // namespace kilochain
