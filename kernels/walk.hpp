// Random-walk Metropolis: x' = x + h L z, with z standard normal. The metric L and the step h are
// drawn as for a trajectory, and the choice of metric enters the accept ratio in the same way.
// A step is ProposeWalk, an evaluation without gradients, and AcceptWalk.
#pragma once

#include "kernels/hmc.hpp"

namespace kilochain::kernels {

struct ProposeWalk {
  unsigned step;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    begin_move(chain, Random<Real>(chains.key, index, step));
    Integrator<Real>(chain).drift_to_trial(chain.current);
  }
};

struct AcceptWalk {
  int steps;  ///< in the walk, whose mean acceptance is tallied

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Real log_ratio =
        chain.log_target(chain.trial) - chain.log_target(chain.current) + rise_in_mode_share(chain);
    const auto accepted = chain.metropolis_test(log_ratio);
    chain.tallies.add(Tally::acceptance, indicator<Real>(accepted) * Real(1.0 / steps));
    Integrator<Real>(chain).tally_travel(accepted);
    chain.move_to_trial(accepted, false);
  }
};

}  // namespace kilochain::kernels
