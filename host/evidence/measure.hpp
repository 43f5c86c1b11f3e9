// What the estimators of ln Z work from, and what they return.
#pragma once

#include <limits>

#include "host/inference/sampler.hpp"

namespace kilochain {

/// A converged run. Estimators may run its sampler further.
struct SampledPosterior {
  Target& target;
  const Exploration& found;
  Sampler& sampler;
  const Draws& draws;

  /// From the integral of the chains' density over the folded region to the evidence.
  double log_correction() const {
    return found.labellings.log_multiplicity() - sampler.precision().offset;
  }
  /// The most work, in rows, that an estimator should spend: about a second of one core, or a few
  /// times what the draws cost if that is more.
  double budget() const;
};

struct Measure {
  double value = std::numeric_limits<double>::quiet_NaN();
  /// Infinite if too few terms carry the estimate for its error to be known.
  double error = std::numeric_limits<double>::infinity();
};

inline constexpr double goal_error = 0.01;

/// The log of the mean of independent weights, given their logs. NaN counts as a weight of zero.
Measure log_mean(const Eigen::ArrayXd& log_weights, double fewest_effective = 50);

/// The standard error of the mean of a statistic with one value for each chain.
double error_across_chains(const Eigen::ArrayXd& values);

/// The folded density at many points, each summed over the labellings that chains tell apart.
Eigen::ArrayXd log_density_of_all_labellings(const SampledPosterior& posterior,
                                             const Points& points);

}  // namespace kilochain
