// Samples until the diagnostics are satisfied, working harder when they are not.
#pragma once

#include <functional>

#include "host/inference/sampler.hpp"

namespace kilochain {

struct Assessment {
  double progress = 0;    ///< the smallest ratio of an effective sample size to its goal
  bool mixed = false;     ///< whether the chains agree with each other
  bool hopeless = false;  ///< whether more draws cannot help
};

struct Sampled {
  Draws draws;
  bool interrupted = false;
};

/// The last call of `assess` is on the draws that are returned.
Sampled sample_until_converged(Sampler& sampler, double ess,
                               const std::function<Assessment(const Draws&)>& assess);

}  // namespace kilochain
