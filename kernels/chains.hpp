// The state of a population of chains, as the samplers' stages see it.
//
// A stage is a small struct with `run<Real>(chains, chain)`. It touches its own chains alone, so a
// CPU thread can run many stages in a row, and a GPU runs each as one launch.
#pragma once

#include "kernels/matrix.hpp"
#include "kernels/random.hpp"
#include "kernels/student_mixture.hpp"

namespace kilochain::kernels {

/// What the host has adapted for one fit.
struct Tuning {
  StudentMixture metric;
  StudentMixture proposal;
  double temperature;  ///< the power of the likelihood
  double step_size;
  double short_step_share;  ///< how often a trajectory takes much shorter steps
};

/// The rows of Chains::notes, which carry a transition from one stage to the next.
struct Note {
  enum : unsigned char {
    mode,
    step_size,
    energy,
    log_mode_share,
    log_uniform,
    divergent,
    outside,              ///< 1 if the trial has left the folded region
    proposed_log_weight,  ///< log(p / q) of the last jump's proposal
    log_weight,           ///< and of the current point, after that jump
    size
  };
};

/// The rows of Chains::tallies, which add up until the host collects them.
struct Tally {
  enum : unsigned char {
    acceptance,  ///< of the local move; for a trajectory, by the energy alone
    divergences,
    jump_acceptance,
    travel  ///< one row per coordinate: squared local moves, in units of the metric
  };
};

struct Chains {
  const Tuning* tunings;
  const int* fit_of_block;
  Matrix current;  ///< laid out by PointRows
  Matrix trial;
  Matrix momentum;
  Matrix work;   ///< one row per coordinate
  Matrix terms;  ///< one row per component of a StudentMixture
  Matrix notes;
  Matrix tallies;
  Key key;
  int count;
  int dimension;
};

/// What one chain, or one pack of them, sees of the population.
template <class Real>
struct Chain {
  const Tuning& tuning;
  PointRows rows;
  Vector<Real> current;
  Vector<Real> trial;
  Vector<Real> momentum;
  Vector<Real> work;
  Vector<Real> terms;
  Vector<Real> notes;
  Vector<Real> tallies;

  KILOCHAIN_FN Chain(const Chains& chains, int chain)
      : tuning(chains.tunings[chains.fit_of_block[chain / block_chains]]),
        rows{chains.dimension},
        current(chains.current.of<Real>(chain)),
        trial(chains.trial.of<Real>(chain)),
        momentum(chains.momentum.of<Real>(chain)),
        work(chains.work.of<Real>(chain)),
        terms(chains.terms.of<Real>(chain)),
        notes(chains.notes.of<Real>(chain)),
        tallies(chains.tallies.of<Real>(chain)) {}

  KILOCHAIN_FN Real log_target(Vector<Real> point) const {
    return point[PointRows::log_prior] +
           Real(tuning.temperature) * point[PointRows::log_likelihood];
  }

  KILOCHAIN_FN Real gradient(Vector<Real> point, int i) const {
    return point[rows.prior_gradient() + i] +
           Real(tuning.temperature) * point[rows.likelihood_gradient() + i];
  }

  KILOCHAIN_FN void gradient_to_work(Vector<Real> point) const {
    for (int i = 0; i < rows.dimension; ++i) {
      work.set(i, gradient(point, i));
    }
  }

  template <class Mask>
  KILOCHAIN_FN void move_to_trial(Mask accepted, bool with_gradients = true) const {
    const int end = with_gradients ? rows.size() : rows.prior_gradient();
    for (int row = 0; row < end; ++row) {
      current.set(row, select(accepted, trial[row], current[row]));
    }
  }

  /// Moves with probability min(1, exp(log_ratio)), to a trial of finite density only.
  /// A NaN fails the comparison, so it is rejected.
  KILOCHAIN_FN auto metropolis_test(Real log_ratio) const {
    return notes[Note::log_uniform] < log_ratio && is_finite(log_target(trial)) &&
           notes[Note::outside] == Real(0);
  }
};

/// Leaves the gradient of the tempered density at the current point in `work`.
struct TemperedGradient {
  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    chain.gradient_to_work(chain.current);
  }
};

/// Copies the first rows of one matrix to another.
struct Copy {
  Matrix from;
  Matrix to;
  int rows;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& /*chains*/, int index) const {
    for (int row = 0; row < rows; ++row) {
      to.of<Real>(index).set(row, from.of<Real>(index)[row]);
    }
  }
};

}  // namespace kilochain::kernels
