// Reads the statements that involve multi_normal or lkj.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/model/multi_normal.hpp"
#include "host/model/scope.hpp"

namespace kilochain::model {

/// Whether a multi_normal occurs in it.
bool is_multivariate(const syntax::Expression& distribution);

/// Reads multi_normal(means, sds, correlations).
MultiNormal read_multi_normal(Specification& model, Scope& scope, const syntax::Expression& call,
                              std::size_t dimension);

/// `quantities` are the observations of a vector's elements, complete but for their distributions.
/// Gives each its marginal distribution, and the JointObservation that they share.
void read_joint_observation(Specification& model, Scope& scope,
                            const syntax::Expression& distribution,
                            std::span<Observation> quantities);

}  // namespace kilochain::model
