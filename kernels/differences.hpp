// Slopes of a likelihood that has no gradient, by central differences, for the search.
//
// Each chain keeps a step for each coordinate, and steers it to where the second difference is
// 0.01, which is a tenth of a standard deviation. That is short enough for a peak's shape, and long
// enough for a likelihood computed in float32.
//
// Probes 0 to 2d come before as many evaluations, and Differentiate follows the last.
#pragma once

#include "kernels/chains.hpp"

namespace kilochain::kernels {

/// The rows of the state. The host starts the steps.
struct DifferenceRows {
  static constexpr int held = 0;  ///< the coordinate that is displaced
  static constexpr int step = 1;

  int dimension;

  /// The log likelihood ahead of coordinate i for probe 2i, and behind it for probe 2i + 1.
  KILOCHAIN_FN int height(int probe) const { return step + dimension + probe; }
  KILOCHAIN_FN int size() const { return height(2 * dimension); }
};

/// Records the probe before it, and displaces the trial. Probe 2d leaves the trial where it was.
struct Probe {
  Matrix state;
  int probe;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Vector<Real> trial = chains.trial.of<Real>(index);
    const Vector<Real> own = state.of<Real>(index);
    if (probe > 0) {
      own.set(DifferenceRows{chains.dimension}.height(probe - 1), trial[PointRows::log_likelihood]);
      trial.set(PointRows::position + (probe - 1) / 2, own[DifferenceRows::held]);
    }
    if (const int i = probe / 2; i < chains.dimension) {
      own.set(DifferenceRows::held, trial[PointRows::position + i]);
      trial.add(PointRows::position + i,
                Real(probe % 2 == 0 ? 1 : -1) * own[DifferenceRows::step + i]);
    }
  }
};

struct Differentiate {
  Matrix state;
  const double* longest_steps;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Vector<Real> trial = chains.trial.of<Real>(index);
    const Vector<Real> own = state.of<Real>(index);
    const DifferenceRows rows{chains.dimension};
    const Real centre = trial[PointRows::log_likelihood];
    for (int i = 0; i < chains.dimension; ++i) {
      const Real step = own[DifferenceRows::step + i];
      const Real ahead = own[rows.height(2 * i)] - centre;
      const Real behind = centre - own[rows.height(2 * i + 1)];
      // Beside a wall, the other side alone gives the slope.
      const Real rise = select(
          is_finite(ahead), select(is_finite(behind), Real(0.5) * (ahead + behind), ahead), behind);
      trial.set(PointRows{chains.dimension}.likelihood_gradient() + i,
                select(is_finite(rise), rise / step, Real(0)));

      const Real bend = fabs(ahead - behind);
      const Real ideal = sqrt((Real(0.01) + Real(1e-5) * fabs(centre)) / bend);
      const Real factor =
          select(is_finite(bend), minimum(maximum(ideal, Real(0.03)), Real(4)), Real(1));
      const Real shortest = Real(1e-14) * fabs(trial[PointRows::position + i]);
      own.set(DifferenceRows::step + i,
              maximum(minimum(step * factor, Real(longest_steps[i])), shortest));
    }
  }
};

}  // namespace kilochain::kernels
