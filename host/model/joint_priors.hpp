// Priors that tie a vector's elements together, as a prior for each given those before it.
#pragma once

#include <vector>

#include "host/model/scope.hpp"

namespace kilochain::model {

/// lkj(eta) or multi_normal(means, sds, correlations).
bool is_joint_prior(const syntax::Expression& distribution);

/// For the `length` unknowns that the model declares next.
std::vector<Distribution> conditional_priors(Specification& model, Scope& scope,
                                             const syntax::Expression& call, int length);

}  // namespace kilochain::model
