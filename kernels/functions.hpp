// The elementwise operations of a model's graph, for any real type. Truth is 1, falsehood 0.
#pragma once

#include "kernels/real_scalar.hpp"

namespace kilochain::kernels {

template <class Real>
KILOCHAIN_FN Real add(Real a, Real b) {
  return a + b;
}

template <class Real>
KILOCHAIN_FN Real subtract(Real a, Real b) {
  return a - b;
}

template <class Real>
KILOCHAIN_FN Real multiply(Real a, Real b) {
  return a * b;
}

template <class Real>
KILOCHAIN_FN Real divide(Real a, Real b) {
  return a / b;
}

template <class Real>
KILOCHAIN_FN Real negate(Real x) {
  return -x;
}

template <class Real>
KILOCHAIN_FN Real square(Real x) {
  return x * x;
}

template <class Real, class Mask>
KILOCHAIN_FN Real indicator(Mask mask) {
  return select(mask, Real(1), Real(0));
}

template <class Real>
KILOCHAIN_FN Real less(Real a, Real b) {
  return indicator<Real>(a < b);
}

template <class Real>
KILOCHAIN_FN Real less_equal(Real a, Real b) {
  return indicator<Real>(a <= b);
}

template <class Real>
KILOCHAIN_FN Real equal(Real a, Real b) {
  return indicator<Real>(a == b);
}

template <class Real>
KILOCHAIN_FN Real where(Real test, Real yes, Real no) {
  return select(test == Real(0), no, yes);
}

template <class Real>
KILOCHAIN_FN auto is_number(Real x) {
  return x <= x;  // NOLINT(misc-redundant-expression): false for NaN alone
}

template <class Real>
KILOCHAIN_FN auto is_finite(Real x) {
  return fabs(x) < splat<Real>(KILOCHAIN_INFINITY);
}

/// NaN if either argument is.
template <class Real>
KILOCHAIN_FN Real minimum(Real a, Real b) {
  return select(a < b || !is_number(a), a, b);
}

template <class Real>
KILOCHAIN_FN Real maximum(Real a, Real b) {
  return select(b < a || !is_number(a), a, b);
}

/// a b, but 0 where a is 0 whatever b is: for 0 log 0, and for the branch that `where` left out.
template <class Real>
KILOCHAIN_FN Real guarded_multiply(Real a, Real b) {
  return select(a == Real(0), Real(0), a * b);
}

template <class Real>
KILOCHAIN_FN Real logistic(Real x) {
  return Real(1) / (Real(1) + exp(-x));
}

/// log(1 + e^x), without overflow.
template <class Real>
KILOCHAIN_FN Real softplus(Real x) {
  return maximum(x, Real(0)) + log1p(exp(-fabs(x)));
}

/// The derivative of lgamma for x > 0, to 1e-11: psi(x) = psi(x + 8) - sum 1/(x + k), and the
/// asymptotic series psi(y) = log y - 1/2y - 1/12y^2 + 1/120y^4 - 1/252y^6 + 1/240y^8.
template <class Real>
KILOCHAIN_FN Real digamma(Real x) {
  Real shift(0);
  for (int k = 0; k < 8; ++k) {
    shift += Real(1) / x;
    x += Real(1);
  }
  const Real r = Real(1) / (x * x);
  const Real inner = splat<Real>(1.0 / 252) - r * splat<Real>(1.0 / 240);
  const Real series = r * (splat<Real>(1.0 / 12) - r * (splat<Real>(1.0 / 120) - r * inner));
  return log(x) - splat<Real>(0.5) / x - series - shift;
}

/// What a float64 loses on its way into a float32 row loop.
template <class Real>
KILOCHAIN_FN Real rounding_loss(Real x) {
  const Real loss = x - convert<Real>(convert<Single<Real>>(x));
  return select(is_finite(loss), loss, Real(0));
}

}  // namespace kilochain::kernels
