// Independence Metropolis-Hastings jumps from the proposal mixture q. They carry chains between
// modes and labellings, and so set their weights. A jump is ProposeJump, an evaluation, AcceptJump.
// A reflection has ProposeReflection for its first stage.
#pragma once

#include "kernels/chains.hpp"

namespace kilochain::kernels {

/// Draws the trial from q: z = n sqrt(dof / chi^2), with n standard normal.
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
    Chosen<Real>(proposal, component)
        .colour(
            chain.work, stretch, [](int /*i*/) { return Real(0); },
            chain.trial.from(PointRows::position));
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
      // A bisection with no branch on the uniform number, which no processor could predict.
      int low = 0;
      for (int left = proposal.labellings; left > 1; left -= left / 2) {
        low += left / 2 * static_cast<int>(cumulative[low + left / 2 - 1] < uniforms[lane]);
      }
      return low;
    });
  }
};

/// Draws the trial on the far side of the centre of the chain's own component, which it picks by
/// its share: z' = rho z + n sqrt((1 - rho^2) (dof + |z|^2) / chi^2), with n standard normal and
/// dof + d degrees of freedom. This is Crank-Nicolson's step for a Student-t (Grumitt, Karamanis
/// and Seljak 2024). It is reversible under q, so a jump's accept test serves.
struct ProposeReflection {
  /// Means and quantiles gain by this negative rho, and variances lose by its square.
  static constexpr double correlation = -0.4;

  unsigned step;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const StudentMixture& proposal = chain.tuning.proposal;
    Random<Real> random(chains.key, index, step);
    const auto u = random.uniforms();
    Real component(0);
    if (proposal.count > 1) {
      const Real total = mixture_log_density(proposal, chain.current, chain.work, chain.terms);
      component = draw_by_share(proposal, chain.terms, total, u[0]);
    }
    const Vector<Real> z = chain.momentum;  // which only a trajectory needs
    Real distance(0);
    for (int m = 0; m < proposal.count; ++m) {
      const auto own = component == Real(m);
      if (!any(own)) continue;
      distance =
          select(own, whiten(proposal, m, chain.current, chain.work).squared_length, distance);
      for (int i = 0; i < chains.dimension; ++i) {
        z.set(i, select(own, chain.work[i], z[i]));
      }
    }
    chain.trial.set(PointRows::labelling, chain.current[PointRows::labelling]);
    chain.notes.set(Note::log_uniform, convert<Real>(log(u.value[2])));

    random.fill_normal(chain.work, chains.dimension);
    const Real stretch =
        sqrt(Real(1 - correlation * correlation) * (Real(proposal.dof) + distance) /
             random.chi_squared(proposal.dof + chains.dimension));
    Chosen<Real>(proposal, component)
        .colour(
            chain.work, stretch, [&](int i) { return Real(correlation) * z[i]; },
            chain.trial.from(PointRows::position));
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
  bool follows_a_jump;  ///< if so, the current point's weight is known
  bool with_gradients;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Real proposed = log_importance_weight(chain, chain.trial);
    const Real current = follows_a_jump ? chain.notes[Note::log_weight]
                                        : log_importance_weight(chain, chain.current);
    const auto accepted = chain.metropolis_test(proposed - current);
    chain.notes.set(Note::proposed_log_weight, proposed);
    chain.notes.set(Note::log_weight, select(accepted, proposed, current));
    chain.tallies.add(Tally::jump_acceptance, indicator<Real>(accepted));
    chain.move_to_trial(accepted, with_gradients);
  }
};

/// Rewrites an evaluated trial so that q stands as the prior and p / q as the likelihood. The
/// temperature then leads from the proposal to the posterior.
struct Rebase {
  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const StudentMixture& proposal = chain.tuning.proposal;
    const Vector<Real> base_gradient = chain.trial.from(chain.rows.prior_gradient());
    const Vector<Real> ratio_gradient = chain.trial.from(chain.rows.likelihood_gradient());
    const Real base = mixture_log_density(proposal, chain.trial, chain.work, chain.terms);
    chain.trial.add(PointRows::log_likelihood, chain.trial[PointRows::log_prior] - base);
    chain.trial.set(PointRows::log_prior, base);
    for (int i = 0; i < chains.dimension; ++i) {
      ratio_gradient.add(i, base_gradient[i]);
      base_gradient.set(i, Real(0));
    }
    for (int m = 0; m < proposal.count; ++m) {
      add_component_gradient(proposal, m, chain.trial, chain.work, base, base_gradient);
    }
    for (int i = 0; i < chains.dimension; ++i) {
      ratio_gradient.add(i, -base_gradient[i]);
    }
  }
};

}  // namespace kilochain::kernels
