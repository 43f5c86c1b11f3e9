// Quadrature rules that follow the integrand. Each finds, without a branch or an iteration, a
// window outside which the integrand is negligible, and cuts it into Gauss-Legendre panels at its
// features. The gradient holds the panels still, but for ends that are the distribution's own.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "host/model/outline.hpp"

namespace kilochain::model {

/// The probability that a value is selected. An empty function is 1.
using Chance = std::function<Expr(Expr value)>;

/// log P(low <= X <= high).
Expr log_mass_by_quadrature(const Outline& outline, const Interval& range);

/// The log of the integral of e^log_density(u) chance(value) over a range of values. The window
/// takes in the values `seen`, and panels end there, since the chance mostly rises near them.
Expr log_selected_mass(const Outline& outline, const std::function<Expr(Expr u)>& log_density,
                       const Interval& range, const Chance& chance, const Interval& seen);

/// The true value is the measured one plus a normal error, of sd `plus` above it and `minus` below.
struct ErrorBars {
  Expr minus;
  Expr plus;
  Expr present;  ///< 0 where the value is exact, and the other two mean nothing
};

/// A distribution of true values, not normalised for its range and chance.
struct Population {
  Outline outline;
  bool is_normal;  ///< in the outline's coordinate
  Interval range;
  Chance chance;
};

/// The logs of terms that add up to the density of measured values at x.
std::vector<Expr> blurred_density_terms(const Population& population, const ErrorBars& errors,
                                        Expr x);

/// A part of the probability that errors carry values across a bound.
struct Crossing {
  Expr log_chance;
  Expr downwards;  ///< 1 if the true values are above the bound, and 0 if below
};

/// It leaves out what is negligible beside a probability of e^log_scale.
std::vector<Crossing> crossings(const Population& population, const ErrorBars& errors, Expr bound,
                                Expr log_scale);

}  // namespace kilochain::model
