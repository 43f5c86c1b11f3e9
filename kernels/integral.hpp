// A quadrature's sum, in logarithms and with its derivatives, in one pass over the nodes.
#pragma once

#include "kernels/functions.hpp"

/// An integral is compiled once, however many components and panels call it.
#if defined(__CUDACC__)
#define KILOCHAIN_INTEGRAL_FN __device__ __noinline__
#else
#define KILOCHAIN_INTEGRAL_FN __attribute__((noinline))
#endif

namespace kilochain::kernels {

/// The logarithm of a zero that may be added to other zeros, or weighed against them, without NaN.
inline constexpr double log_zero = -1e30;

/// A value that the gradient treats as a constant, such as the place of a quadrature's nodes.
template <class Real>
KILOCHAIN_FN Real detach(Real x) {
  return x;
}

/// e^x in half the instructions of `exp`. It stops rising just short of overflow.
template <class Real>
KILOCHAIN_FN Real quick_exp(Real x) {
  const Real most = splat<Real>(sizeof(Element<Real>) == sizeof(float) ? 126 : 1022);
  const Real bits = x * splat<Real>(1 / ln2);
  return fast_exp2(select(most < bits, most, bits));
}

/// Float64 is seldom used and slow to compile, so it gets one version of each integral.
template <class Real, bool wanted>
inline constexpr bool with_slopes = wanted || sizeof(Element<Real>) == sizeof(double);

template <class Real, int Count>
struct Integral {
  Real value;         ///< its logarithm
  Real slope[Count];  ///< the derivatives of that
};

/// Adds up factor * e^level as a multiple of the largest e^level so far.
template <class Real, int Count>
struct IntegralSum {
  Real peak = splat<Real>(log_zero);
  Real sum = Real(0);
  Real slope[Count];
  Real kept;   ///< what the last node made of the earlier ones
  Real added;  ///< its own weight times e^(level - peak)

  KILOCHAIN_FN IntegralSum() : kept(0), added(0) {
    KILOCHAIN_UNROLL for (int k = 0; k < Count; ++k) { slope[k] = Real(0); }
  }

  KILOCHAIN_FN void add(Real weight, Real level, Real factor) {
    const Real lesser = fast_exp2(negative_magnitude(level - peak) * splat<Real>(1 / ln2));
    const auto rises = peak < level;
    kept = select(rises, lesser, Real(1));
    added = select(rises, weight, weight * lesser);
    peak = select(rises, level, peak);
    sum = sum * kept + added * factor;
  }

  /// `partial` is the last node's derivative, over e^level.
  KILOCHAIN_FN void add_slope(int k, Real partial) {
    slope[k] = slope[k] * kept + guarded_multiply(added, partial);
  }

  /// Zero where `size` is not positive, whatever the nodes gave there.
  KILOCHAIN_FN Integral<Real, Count> finish(Real size) const {
    const auto empty = !(Real(0) < size) || sum == Real(0);
    const Real scale = Real(1) / sum;
    Integral<Real, Count> result = none();
    result.value = select(empty, result.value, peak + log(sum));
    KILOCHAIN_UNROLL for (int k = 0; k < Count; ++k) {
      result.slope[k] = select(empty, Real(0), slope[k] * scale);
    }
    return result;
  }

  static KILOCHAIN_FN Integral<Real, Count> none() {
    Integral<Real, Count> result{splat<Real>(log_zero), {}};
    KILOCHAIN_UNROLL for (int k = 0; k < Count; ++k) { result.slope[k] = Real(0); }
    return result;
  }
};

}  // namespace kilochain::kernels
