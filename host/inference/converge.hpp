// Samples until the diagnostics are satisfied, working harder when they are not.
#pragma once

#include <algorithm>
#include <functional>

#include "host/inference/sampler.hpp"

namespace kilochain {

inline constexpr double fewest_per_chain = 16;

struct Assessment {
  double progress = 0;    ///< the smallest ratio of an effective sample size to its goal
  bool mixed = false;     ///< whether the chains agree with each other
  bool hopeless = false;  ///< whether more draws cannot help

  /// By what factor the draws should grow, if they are not enough.
  double growth() const { return progress < 1 ? std::clamp(1.08 / progress, 1.1, 4.0) : 1.6; }
};

struct Sampled {
  Draws draws;
  bool interrupted = false;
};

/// The last call of `assess` is on the draws that are returned.
Sampled sample_until_converged(Sampler& sampler, double ess,
                               const std::function<Assessment(const Draws&)>& assess);

}  // namespace kilochain
