// Where a search can begin: at draws from the prior, or at the data.
#pragma once

#include <set>

#include "host/model/symmetry.hpp"

namespace kilochain::model {

ParameterValues draw_from_prior(const Specification& model, const Selection& selection,
                                Interpreter& constants, int count, RandomEngine& random);

/// A distribution, perhaps a mixture's component, with one location and scale for a whole column.
struct Bump {
  Expr data;  ///< on the scale of the location
  Expr location;
  Expr scale;
  Expr observed;
  syntax::Span span;
  /// How many times each row holds its value exactly: not at all if it has errors, or is a limit.
  Expr copies;
  bool is_marginal = false;  ///< of a multi_normal, whose other marginals have the same span
};

std::vector<Bump> bumps_of(const Specification& model);

/// Sets a parameter so that `node` takes the target values. Returns which, if one that is not
/// `spared` can.
std::optional<int> steer(const Specification& model, Interpreter& constants,
                         ParameterValues& values, Expr node, const Values& target,
                         const std::set<int>& spared = {});

/// Puts each bump on a random row, with a scale drawn from the distances to other rows, near and
/// far. A narrow peak of the posterior has next to no chance of being hit from the prior.
void move_to_data(const Specification& model, Interpreter& constants, ParameterValues& values,
                  RandomEngine& random);

}  // namespace kilochain::model
