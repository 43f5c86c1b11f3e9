// Independent islands of tempered sequential Monte Carlo, from the prior to the posterior.
#pragma once

#include "host/inference/population.hpp"

namespace kilochain {

struct Islands {
  Evaluated particles;         ///< island after island
  Eigen::ArrayXd log_evidence;  ///< of each; cheap, and more often low than high

  Eigen::Index size() const { return particles.table.rows() / log_evidence.size(); }
};

/// `prior_draws` holds whole blocks for each of `count` islands; `prior_scale` is their spread.
Islands temper(Target& target, const Points& prior_draws, const Eigen::VectorXd& prior_scale, int count,
               bool single_precision, RandomEngine& random);

}  // namespace kilochain
