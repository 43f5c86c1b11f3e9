// Skews a symmetric variate z along a hyperbola: y = z + c (r - E r), with r = sqrt(k^2 + z^2).
// For a standard normal z and |c| <= 0.7, y has mean 0, variance within 4% of 1, and a skewness
// near c. The tails stay those of z, and the inverse is in closed form.
#pragma once

#include "kernels/functions.hpp"

namespace kilochain::kernels {

struct Skew {
  static constexpr double largest = 0.7;
  static constexpr double k_squared = 6.25;
  static constexpr double mean_r = 2.683;

  template <class Real>
  static KILOCHAIN_FN Real bend(Real z, Real c) {
    return z + c * (sqrt(Real(k_squared) + z * z) - Real(mean_r));
  }

  template <class Real>
  struct Straight {
    Real z;
    Real r;
    Real r_times_slope;  ///< r dy/dz
  };

  /// With v = y + c E r and R = sqrt(v^2 + k^2 (1 - c^2)), z = (v - c R) / (1 - c^2) and r + c z =
  /// R.
  template <class Real>
  static KILOCHAIN_FN Straight<Real> straighten(Real y, double c) {
    const Real v = y + Real(c * mean_r);
    const Real root = sqrt(v * v + Real(k_squared * (1 - c * c)));
    const Real z = (v - Real(c) * root) * Real(1 / (1 - c * c));
    return {z, root - Real(c) * z, root};
  }

  /// -d/dy of the log density of y, if that of z falls at the rate `pull` z.
  template <class Real>
  static KILOCHAIN_FN Real steepness(Real z, Real pull, double c) {
    const Real r = sqrt(Real(k_squared) + z * z);
    const Real inverse = Real(1) / (r + Real(c) * z);
    return inverse * (pull * z * r + Real(c * k_squared) * inverse / r);
  }
};

}  // namespace kilochain::kernels
