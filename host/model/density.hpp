// A distribution's log density as a formula, with labels summed out and a survey's effects taken
// in.
#pragma once

#include <span>
#include <vector>

#include "host/model/specification.hpp"

namespace kilochain::model {

/// If x is not `known_inside` the support, the density may be zero. In a row that is a limit, this
/// is the probability of lying beyond x.
Expr log_density(const Distribution& distribution, Expr x, bool known_inside);

/// log2(weight * density) of each of a mixture's components.
std::vector<Expr> component_levels(const Distribution& mixture, Expr x);

/// Each component's probability.
std::vector<Expr> component_shares(const Distribution& mixture, Expr x);

/// Zero density where an argument that depends on parameters leaves its range. Arguments that the
/// table fixes have been checked already.
Expr argument_bounds(Range range, Expr argument, std::span<const Expr> arguments);

}  // namespace kilochain::model
