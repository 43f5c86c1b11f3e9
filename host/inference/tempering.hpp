// Independent islands of tempered sequential Monte Carlo, from the prior to the posterior.
#pragma once

#include "host/inference/population.hpp"

namespace kilochain {

struct Islands {
  Evaluated particles;          ///< island after island
  Eigen::ArrayXd log_evidence;  ///< of each; cheap, and more often low than high

  Eigen::VectorXd scale{};  ///< the first island's last metric

  Eigen::Index size() const { return particles.table.rows() / log_evidence.size(); }
};

struct TemperingPlan {
  Extent extent;
  bool single_precision;
  int islands;
  int trajectories;  ///< at each temperature
  /// The temperature grows by at least this share, however few particles then carry the weight.
  double least_growth = 0;
  /// Particles that start at the posterior's temperature only move, for so many steps.
  int settling_steps = 0;
};

/// `prior_draws` holds whole blocks for each island.
Islands temper(Target& target, const Points& prior_draws, const TemperingPlan& plan,
               RandomEngine& random);

/// The interquartile range of each coordinate, as a standard deviation.
Eigen::VectorXd robust_scale(Points draws);

}  // namespace kilochain
