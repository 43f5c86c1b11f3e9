// Lock-step L-BFGS ascent of the log density: one evaluation per step, after which each lane either
// moves or shortens its step. The initial inverse Hessian is diagonal, with the update of Gilbert
// and Lemarechal (1989, equation 4.9), so that coordinates of very different scales do no harm.
#pragma once

#include "kernels/chains.hpp"

namespace kilochain::kernels {

/// The rows of Climb::state. The host starts `reach` and `boost` at 1, `diagonal` at the prior's
/// variances and the rest at 0.
struct ClimbRows {
  static constexpr int memory = 6;
  static constexpr int reach = 0;              ///< the longest step allowed, in the prior's scales
  static constexpr int boost = 1;              ///< lengthens steps while the slope fails to fall
  static constexpr int gain = 2;               ///< twice the rise that is still expected
  static constexpr int inverse_curvature = 3;  ///< 1 / (s . y) of each remembered step
  static constexpr int diagonal = inverse_curvature + memory;

  int dimension;

  KILOCHAIN_FN int move(int age) const { return diagonal + (1 + 2 * age) * dimension; }  ///< s
  KILOCHAIN_FN int turn(int age) const { return move(age) + dimension; }                 ///< y
  KILOCHAIN_FN int size() const { return move(memory); }
};

/// The coordinates that move.
struct Ascent {
  int first;
  int size;
  const double* inverse_scale;  ///< of the prior, for each of them
};

template <class Real>
class Climber {
 public:
  KILOCHAIN_FN Climber(const Chain<Real>& chain, Vector<Real> state, const Ascent& ascent)
      : chain_(chain),
        state_(state),
        first_(ascent.first),
        rows_{ascent.size},
        inverse_scale_(ascent.inverse_scale) {}

  /// Takes the evaluated trial if it passes Armijo's test, and learns from it either way.
  KILOCHAIN_FN void judge_trial() const {
    const Vector<Real> s = chain_.momentum;
    const Vector<Real> y = chain_.work;
    Real slope(0);
    for (int i = 0; i < rows_.dimension; ++i) {
      const int row = PointRows::position + first_ + i;
      s.set(i, chain_.trial[row] - chain_.current[row]);
      y.set(i, chain_.gradient(chain_.current, first_ + i) -
                   chain_.gradient(chain_.trial, first_ + i));
      slope += s[i] * chain_.gradient(chain_.current, first_ + i);
    }
    const Real curvature = dot(s, y);
    const Real rise = chain_.log_target(chain_.trial) - chain_.log_target(chain_.current);
    const auto accepted = Real(1e-4) * slope < rise && is_finite(rise) && is_finite(curvature);

    // After a failure, aim for the top of the parabola through both ends.
    const Real parabola = Real(0.5) * slope / (slope - rise);
    const Real shrink = select(Real(0.1) < parabola, minimum(parabola, Real(0.5)), Real(0.1));
    const Real length = scaled_length(s);
    const Real reach = state_[ClimbRows::reach];
    state_.set(ClimbRows::reach, select(accepted, maximum(reach, Real(4) * length),
                                        shrink * select(length < reach, length, reach)));
    const auto still_steep = accepted && curvature < Real(0.6) * slope;
    state_.set(ClimbRows::boost, select(still_steep, Real(2) * state_[ClimbRows::boost], Real(1)));

    remember(accepted && Real(1e-6) * slope < curvature, curvature);
    chain_.move_to_trial(accepted);
  }

  /// Sets the trial one quasi-Newton step ahead, by the two-loop recursion.
  KILOCHAIN_FN void step_ahead() const {
    const Vector<Real> direction = chain_.momentum;
    const Vector<Real> gradient = chain_.work;
    for (int i = 0; i < rows_.dimension; ++i) {
      gradient.set(i, chain_.gradient(chain_.current, first_ + i));
      direction.set(i, gradient[i]);
    }
    Real along[ClimbRows::memory];
    KILOCHAIN_UNROLL for (int age = 0; age < ClimbRows::memory; ++age) {
      along[age] = inverse_curvature(age) * dot(state_.from(rows_.move(age)), direction);
      add_multiple(direction, -along[age], state_.from(rows_.turn(age)));
    }
    for (int i = 0; i < rows_.dimension; ++i) {
      direction.set(i, direction[i] * state_[ClimbRows::diagonal + i]);
    }
    KILOCHAIN_UNROLL for (int age = ClimbRows::memory - 1; age >= 0; --age) {
      const Real back = inverse_curvature(age) * dot(state_.from(rows_.turn(age)), direction);
      add_multiple(direction, along[age] - back, state_.from(rows_.move(age)));
    }
    state_.set(ClimbRows::gain, dot(direction, gradient));
    const Real fraction =
        minimum(state_[ClimbRows::boost], state_[ClimbRows::reach] / scaled_length(direction));
    for (int i = 0; i < rows_.dimension; ++i) {
      const int row = PointRows::position + first_ + i;
      chain_.trial.set(row, chain_.current[row] + fraction * direction[i]);
    }
  }

 private:
  KILOCHAIN_FN Real inverse_curvature(int age) const {
    return state_[ClimbRows::inverse_curvature + age];
  }

  KILOCHAIN_FN Real dot(Vector<Real> a, Vector<Real> b) const {
    return kernels::dot(a, b, rows_.dimension);
  }

  KILOCHAIN_FN void add_multiple(Vector<Real> to, Real factor, Vector<Real> v) const {
    for (int i = 0; i < rows_.dimension; ++i) {
      to.add(i, factor * v[i]);
    }
  }

  KILOCHAIN_FN Real scaled_length(Vector<Real> v) const {
    Real longest(0);
    for (int i = 0; i < rows_.dimension; ++i) {
      longest = maximum(longest, fabs(v[i]) * Real(inverse_scale_[i]));
    }
    return longest;
  }

  template <class Mask>
  KILOCHAIN_FN void keep(Mask mask, int row, Real value) const {
    state_.set(row, select(mask, value, state_[row]));
  }

  /// Pushes the step in `momentum` and `work` into the memory of the lanes in `mask`.
  template <class Mask>
  KILOCHAIN_FN void remember(Mask mask, Real curvature) const {
    for (int row = rows_.size() - 1; row >= rows_.move(1); --row) {
      keep(mask, row, state_[row - 2 * rows_.dimension]);
    }
    for (int age = ClimbRows::memory - 1; age > 0; --age) {
      keep(mask, ClimbRows::inverse_curvature + age, inverse_curvature(age - 1));
    }
    const Real inverse = Real(1) / curvature;
    keep(mask, ClimbRows::inverse_curvature, inverse);

    const Vector<Real> s = chain_.momentum;
    const Vector<Real> y = chain_.work;
    Real y_norm(0);
    Real s_norm(0);
    for (int i = 0; i < rows_.dimension; ++i) {
      y_norm += square(y[i]) * state_[ClimbRows::diagonal + i];
      s_norm += square(s[i]) / state_[ClimbRows::diagonal + i];
    }
    for (int i = 0; i < rows_.dimension; ++i) {
      keep(mask, rows_.move(0) + i, s[i]);
      keep(mask, rows_.turn(0) + i, y[i]);
      const Real precision = Real(1) / state_[ClimbRows::diagonal + i];
      const Real unexplored = maximum(Real(1) - square(s[i]) * precision / s_norm, Real(0));
      const Real updated = curvature / (y_norm * precision * unexplored + square(y[i]));
      keep(mask && Real(0) < updated && is_finite(updated), ClimbRows::diagonal + i, updated);
    }
  }

  const Chain<Real>& chain_;
  Vector<Real> state_;
  int first_;
  ClimbRows rows_;
  const double* inverse_scale_;
};

/// Follows each evaluation, the first one (of the start itself) included.
struct Climb {
  Matrix state;
  Ascent ascent;
  bool first;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Climber<Real> climber(chain, state.of<Real>(index), ascent);
    if (first) {
      Copy{chains.trial, chains.current, chain.rows.size()}.run<Real>(chains, index);
    } else {
      climber.judge_trial();
    }
    climber.step_ahead();
  }
};

}  // namespace kilochain::kernels
