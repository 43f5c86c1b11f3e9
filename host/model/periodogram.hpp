// How much a Keplerian orbit of each period would explain of a series.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

namespace kilochain::model {

struct Series {
  Eigen::ArrayXd time;  ///< from the epoch
  Eigen::ArrayXd value;
  Eigen::ArrayXd weight;             ///< 1 / variance
  std::vector<Eigen::Index> rows{};  ///< among the used rows

  double span() const { return time.maxCoeff() - time.minCoeff(); }
};

/// An orbit's shape, and the linear fit of its size and orientation beside a constant.
struct TrialOrbit {
  double frequency = 0;
  double e = 0;
  double phase = 0;  ///< the mean anomaly at the epoch, in turns
  double k = 0;
  double omega = 0;
  double gain = 0;       ///< in log likelihood
  double log_ratio = 0;  ///< of the evidences with and without it
};

/// Fills in the rest of each trial from its shape, under a normal prior of sd `amplitude` on the
/// two linear coefficients. At e = 0 the gain is the floating-mean Lomb-Scargle power.
void fit_trial_orbits(const Series& series, double amplitude, std::span<TrialOrbit> trials);

}  // namespace kilochain::model
