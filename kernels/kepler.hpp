// Kepler's equation, with no branch and no iteration.
#pragma once

#include "kernels/functions.hpp"

namespace kilochain::kernels {

/// 1 - x^2 / (first (first + 1)) (1 - x^2 / ((first + 2) (first + 3)) (...)): the Taylor series of
/// cos(x) for first = 1 and of sin(x) / x for 2, to the type's precision for |x| <= pi / 2.
template <int first, class Real>
KILOCHAIN_FN Real alternating_series(Real x) {
  constexpr int terms = sizeof(Element<Real>) == 4 ? 6 : 10;
  double coefficients[terms + 1] = {1};
  KILOCHAIN_UNROLL for (int k = 0; k < terms; ++k) {
    coefficients[k + 1] = -coefficients[k] / ((first + 2 * k) * (first + 2 * k + 1));
  }
  Real sum = splat<Real>(coefficients[terms]);
  KILOCHAIN_UNROLL for (int k = terms - 1; k >= 0; --k) {
    sum = sum * (x * x) + splat<Real>(coefficients[k]);
  }
  return sum;
}

/// sin(x / 2) for |x| <= pi.
template <class Real>
KILOCHAIN_FN Real half_sine(Real x) {
  const Real half = splat<Real>(0.5) * x;
  return half * alternating_series<2>(half);
}

/// cos(x / 2) for |x| <= pi.
template <class Real>
KILOCHAIN_FN Real half_cosine(Real x) {
  return alternating_series<1>(splat<Real>(0.5) * x);
}

/// The root of the cubic that a Pade approximant of the sine makes of Kepler's equation (Markley
/// 1995). Within 5e-4 of the eccentric anomaly for 0 <= mean <= pi and 0 <= e < 1.
template <class Real>
KILOCHAIN_FN Real rough_anomaly(Real mean, Real e) {
  const Real slope = splat<Real>(1.6 * pi / (pi * pi - 6)) / (Real(1) + e);
  const Real alpha = splat<Real>(3 * pi * pi / (pi * pi - 6)) + slope * (splat<Real>(pi) - mean);
  const Real d = Real(3) * (Real(1) - e) + alpha * e;
  const Real q = Real(2) * (Real(1) - e) * (alpha * d) - mean * mean;
  const Real r = (Real(3) * (alpha * d) * (d - (Real(1) - e)) + mean * mean) * mean;
  // w = (r + sqrt(q^3 + r^2))^(2/3), as 2^10 times a power of two that is negative.
  const Real bits = splat<Real>(2 / (3 * ln2)) * log(r + sqrt(q * q * q + r * r));
  const Real w = Real(1024) * fast_exp2(bits - Real(10));
  const Real below = w * (w + q) + q * q;
  return (Real(2) * r * w + mean * below) * fast_reciprocal(below * d);
}

/// The E in [-pi, pi] with E - e sin E = 2 pi turns, modulo 2 pi, for 0 <= e < 1. One correction of
/// the rough root is of third order in float32 and of fifth in float64. Up to e = 0.99 the error is
/// under 3e-6 and 1e-14.
template <class Real>
KILOCHAIN_FN Real eccentric_anomaly(Real turns, Real e) {
  const Real signed_mean = splat<Real>(2 * pi) * (turns - floor(turns + splat<Real>(0.5)));
  const Real mean = fabs(signed_mean);
  const Real rough =
      convert<Real>(rough_anomaly(convert<Single<Real>>(mean), convert<Single<Real>>(e)));
  const Real sine = half_sine(rough);
  const Real half_bend = e * sine * half_cosine(rough);
  const Real slope = (Real(1) - e) + Real(2) * e * sine * sine;
  const Real miss = (mean - rough) + Real(2) * half_bend;
  Real step = miss * slope * fast_reciprocal(slope * slope + miss * half_bend);
  if constexpr (sizeof(Element<Real>) == 8) {
    const Real third = (Real(1) - slope) * Real(1.0 / 6);
    step = miss / (slope + step * (half_bend + step * third));
    step = miss / (slope + step * (half_bend + step * (third - step * half_bend * Real(1.0 / 12))));
  }
  const Real anomaly = rough + step;
  return select(signed_mean < Real(0), -anomaly, anomaly);
}

}  // namespace kilochain::kernels
