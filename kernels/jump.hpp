// Independence Metropolis-Hastings jumps from the proposal mixture q. They carry chains between
// modes and labellings, and so set their weights. A jump is ProposeJump, an evaluation, AcceptJump.
#pragma once

#include "kernels/chains.hpp"

namespace kilochain::kernels {

/// Draws the trial from q: x = centre + L z sqrt(dof / chi^2), with z standard normal.
struct ProposeJump {
  unsigned step;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const StudentMixture& proposal = chain.tuning.proposal;
    Random<Real> random(chains.key, index, step);
    const auto u = random.uniforms();
    Real component(0);
    for (int m = 0; m + 1 < proposal.count; ++m) {
      const Real bound(proposal.component(m)[ComponentLayout::cumulative_weight]);
      component += indicator<Real>(bound < u[0]);
    }
    chain.trial.set(PointRows::labelling, draw_labelling(proposal, component, u[1]));
    chain.notes.set(Note::log_uniform, convert<Real>(log(u.value[2])));

    random.fill_normal(chain.work, chains.dimension);
    const Real stretch = sqrt(Real(proposal.dof) / random.chi_squared(proposal.dof));
    const Chosen<Real> chosen(proposal, component);
    for (int i = 0; i < chains.dimension; ++i) {
      chain.trial.set(PointRows::position + i,
                      chosen[proposal.layout.centre(i)] + stretch * chosen.times(chain.work, i));
    }
  }

  template <class Real>
  static KILOCHAIN_FN Real draw_labelling(const StudentMixture& proposal, Real component,
                                          Real uniform) {
    if (proposal.labellings == 1) {
      return Real(0);
    }
    double components[lanes<Real>];
    double uniforms[lanes<Real>];
    store(components, component);
    store(uniforms, uniform);
    return by_lane<Real>([&](int lane) {
      const double* cumulative =
          proposal.labelling_logs(static_cast<int>(components[lane])) + proposal.labellings;
      int low = 0;
      for (int high = proposal.labellings - 1; low < high;) {
        const int middle = (low + high) / 2;
        const bool above = cumulative[middle] < uniforms[lane];
        low = above ? middle + 1 : low;
        high = above ? high : middle;
      }
      return low;
    });
  }
};

/// log(p / q) at a point.
template <class Real>
KILOCHAIN_FN Real log_importance_weight(const Chain<Real>& chain, Vector<Real> point) {
  return chain.log_target(point) -
         mixture_log_density(chain.tuning.proposal, point, chain.work, chain.terms);
}

/// Accepts with probability min(1, w' / w), where w = p / q.
struct AcceptJump {
  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Real proposed = log_importance_weight(chain, chain.trial);
    const auto accepted =
        chain.metropolis_test(proposed - log_importance_weight(chain, chain.current));
    chain.notes.set(Note::log_weight, proposed);
    chain.tallies.add(Tally::jump_acceptance, indicator<Real>(accepted));
    chain.move_to_trial(accepted);
  }
};

}  // namespace kilochain::kernels
