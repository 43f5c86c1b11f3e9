// Lock-step Hamiltonian Monte Carlo. All chains take the same number of steps; each draws its own
// step size, which jitters the trajectory's length. Momenta are whitened: with the metric's factor
// L, a kick is p += h L^T grad and a drift is x += h L p.
//
// Each chain draws its metric m with probability r(m | x), that mode's share of the metric mixture
// at x. The move leaves p(x) r(m | x) invariant, so r(m | x') / r(m | x) enters the accept ratio.
//
// A trajectory is StartTrajectory, then an evaluation before each Leapfrog and before
// EndTrajectory.
#pragma once

#include "kernels/chains.hpp"

namespace kilochain::kernels {

/// A rise in energy beyond this is a divergence. A density of zero is a wall, and only rejects.
inline constexpr double divergence_limit = 1000;

template <class Real>
class Integrator {
 public:
  KILOCHAIN_FN explicit Integrator(const Chain<Real>& chain)
      : chain_(chain),
        metric_(chain.tuning.metric, chain.notes[Note::mode]),
        step_(chain.notes[Note::step_size]) {}

  KILOCHAIN_FN void kick(Vector<Real> point, double fraction) const {
    chain_.gradient_to_work(point);
    for (int j = 0; j < chain_.rows.dimension; ++j) {
      chain_.momentum.add(j, Real(fraction) * step_ * metric_.transposed_times(chain_.work, j));
    }
  }

  KILOCHAIN_FN void drift_to_trial(Vector<Real> from) const {
    for (int i = 0; i < chain_.rows.dimension; ++i) {
      const int row = PointRows::position + i;
      chain_.trial.set(row, from[row] + step_ * metric_.times(chain_.momentum, i));
    }
  }

  KILOCHAIN_FN Real energy(Vector<Real> point) const {
    Real twice_kinetic(0);
    for (int i = 0; i < chain_.rows.dimension; ++i) {
      twice_kinetic += square(chain_.momentum[i]);
    }
    return Real(0.5) * twice_kinetic - chain_.log_target(point);
  }

  KILOCHAIN_FN void watch_for_divergence(Real energy) const {
    const Real rise = energy - chain_.notes[Note::energy];
    const auto divergent = Real(divergence_limit) < rise && is_finite(rise);
    chain_.notes.set(Note::divergent, select(divergent, Real(1), chain_.notes[Note::divergent]));
  }

  template <class Mask>
  KILOCHAIN_FN void tally_travel(Mask accepted) const {
    for (int i = 0; i < chain_.rows.dimension; ++i) {
      const int row = PointRows::position + i;
      const Real move = (chain_.trial[row] - chain_.current[row]) *
                        metric_[chain_.tuning.metric.layout.inverse_scale(i)];
      chain_.tallies.add(Tally::travel + i, select(accepted, move * move, Real(0)));
    }
  }

 private:
  const Chain<Real>& chain_;
  Chosen<Real> metric_;
  Real step_;
};

/// log r(mode | point). Leaves the terms behind it in `chain.terms`; `total` is their log sum.
template <class Real>
KILOCHAIN_FN Real log_mode_share(const Chain<Real>& chain, Real mode, Real total) {
  Real term = chain.terms[0];
  for (int m = 1; m < chain.tuning.metric.count; ++m) {
    term = select(mode == Real(m), chain.terms[m], term);
  }
  return term - total;
}

/// log r(m | trial) - log r(m | start), for the metric m that the chain has drawn.
template <class Real>
KILOCHAIN_FN Real rise_in_mode_share(const Chain<Real>& chain) {
  const StudentMixture& metric = chain.tuning.metric;
  if (metric.count == 1) return Real(0);
  const Real total = mixture_log_density(metric, chain.trial, chain.work, chain.terms);
  return log_mode_share(chain, chain.notes[Note::mode], total) - chain.notes[Note::log_mode_share];
}

template <class Real>
KILOCHAIN_FN void choose_mode(const Chain<Real>& chain, Real uniform) {
  const StudentMixture& metric = chain.tuning.metric;
  Real mode(0);
  if (metric.count > 1) {
    const Real total = mixture_log_density(metric, chain.current, chain.work, chain.terms);
    mode = draw_by_share(metric, chain.terms, total, uniform);
    chain.notes.set(Note::log_mode_share, log_mode_share(chain, mode, total));
  }
  chain.notes.set(Note::mode, mode);
}

/// Draws the metric, the step size, the momentum and the accept test's uniform number.
template <class Real>
KILOCHAIN_FN void begin_move(const Chain<Real>& chain, Random<Real> random) {
  const auto u = random.uniforms();
  choose_mode(chain, u[0]);
  // A few much shorter steps free chains from necks that are too narrow for the pooled step size.
  const Real shortening = square(minimum(u[2] * Real(1 / chain.tuning.short_step_share), Real(1)));
  chain.notes.set(Note::step_size,
                  Real(chain.tuning.step_size) * (Real(0.8) + Real(0.4) * u[1]) * shortening);
  chain.notes.set(Note::log_uniform, convert<Real>(log(u.value[3])));
  chain.notes.set(Note::divergent, Real(0));
  chain.trial.set(PointRows::labelling, chain.current[PointRows::labelling]);
  random.fill_normal(chain.momentum, chain.rows.dimension);
}

struct StartTrajectory {
  unsigned step;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    begin_move(chain, Random<Real>(chains.key, index, step));
    const Integrator<Real> integrator(chain);
    chain.notes.set(Note::energy, integrator.energy(chain.current));
    integrator.kick(chain.current, 0.5);
    integrator.drift_to_trial(chain.current);
  }
};

struct Leapfrog {
  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Integrator<Real> integrator(chain);
    integrator.watch_for_divergence(-chain.log_target(chain.trial));
    integrator.kick(chain.trial, 1);
    integrator.drift_to_trial(chain.trial);
  }
};

struct EndTrajectory {
  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Integrator<Real> integrator(chain);
    integrator.kick(chain.trial, 0.5);
    const Real energy = integrator.energy(chain.trial);
    integrator.watch_for_divergence(energy);

    const Real log_ratio = chain.notes[Note::energy] - energy;
    const Real acceptance = exp(minimum(log_ratio, Real(0)));
    chain.tallies.add(Tally::acceptance, select(is_finite(log_ratio), acceptance, Real(0)));
    chain.tallies.add(Tally::divergences, chain.notes[Note::divergent]);

    const auto accepted = chain.metropolis_test(log_ratio + rise_in_mode_share(chain));
    integrator.tally_travel(accepted);
    chain.move_to_trial(accepted);
  }
};

}  // namespace kilochain::kernels
