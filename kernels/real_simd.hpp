// Packs of chains as real types on the CPU, with faster versions of the functions that row loops
// spend their time in.
#pragma once

#include "kernels/pack.hpp"
#include "kernels/pack_exponent.hpp"
#include "kernels/polynomial.hpp"

namespace kilochain::kernels {

/// 2^x for x <= 127. NaN stays NaN. The fraction's power is the degree-5 minimax polynomial on
/// [0, 1] that is exact at 0: relative error 1e-7.
KILOCHAIN_FN Pack<float> fast_exp2(Pack<float> x) {
  const WholeAndFraction<float> parts{x};
  const Pack<float> f = parts.fraction();
  const Pack<float> high = 0.0557999127F + f * (0.00901702885F + f * 0.00186713052F);
  return parts.scale(1.0F + f * (0.693151295F + f * (0.240164444F + f * high)));
}

/// e^t for |t| <= ln 2 / 2, by the Taylor series to t^12: error 2e-16.
KILOCHAIN_FN Pack<double> exp_near_zero(Pack<double> t) {
  constexpr double terms[] = {1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880,
                              1.0 / 40320,     1.0 / 5040,     1.0 / 720,     1.0 / 120,
                              1.0 / 24,        1.0 / 6,        0.5,           1};
  return 1.0 + t * polynomial(t, terms);
}

/// 2^x for x <= 1023.
KILOCHAIN_FN Pack<double> fast_exp2(Pack<double> x) {
  constexpr double sqrt2 = 1.41421356237309504880;
  const WholeAndFraction<double> parts{x};
  return parts.scale(sqrt2 * exp_near_zero((parts.fraction() - 0.5) * ln2));
}

/// A model's per-chain work may hold hundreds of these calls, and inlined they take long to
/// compile.
#define KILOCHAIN_OUT_OF_LINE [[gnu::noinline, gnu::const]] inline

/// 2^n e^(x - n ln 2), with ln 2 in two parts of which the first times n is exact (Cody and Waite
/// 1980). Here and in `log`, xsimd's version is slow without AVX-512.
KILOCHAIN_OUT_OF_LINE Pack<double> exp(Pack<double> x) {
  constexpr double rounder = 0x1.8p52;
  const Pack<double> n = (x * (1 / ln2) + rounder) - rounder;
  const Pack<double> t = (x - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33;
  const Pack<double> power = WholeAndFraction<double>{n + 0.5}.scale(exp_near_zero(t));
  return select(x < -746.0, Pack<double>(0),
                select(x > 710.0, Pack<double>(KILOCHAIN_INFINITY), power));
}

/// The product's rounding adds a relative error of 1e-7 |x|, as that of x itself does.
KILOCHAIN_FN Pack<float> exp(Pack<float> x) {
  const Pack<float> bits = x * static_cast<float>(1 / ln2);
  if constexpr (WholeAndFraction<float>::overflows_to_infinity) return fast_exp2(bits);
  return select(Pack<float>(128.0F) <= bits, splat<Pack<float>>(KILOCHAIN_INFINITY),
                fast_exp2(bits));
}

#if defined(__AVX512DQ__)

/// 1/x, good enough for a gradient: relative error under 2^-14.
KILOCHAIN_FN Pack<float> fast_reciprocal(Pack<float> x) {
  x.part[0] = _mm512_rcp14_ps(x.part[0]);
  return x;
}

/// 1/x for a finite x >= 1, by one Newton step. A division takes twice as long.
KILOCHAIN_FN Pack<float> reciprocal_above_one(Pack<float> x) {
  const Pack<float> rough = fast_reciprocal(x);
  return rough + rough * (1.0F - x * rough);
}

#else

KILOCHAIN_FN Pack<float> fast_reciprocal(Pack<float> x) { return 1.0F / x; }

#endif

KILOCHAIN_FN Pack<double> fast_reciprocal(Pack<double> x) { return 1.0 / x; }

/// log(2^e (1 + f)) for f in [-1/4, 1/2), by a degree-9 minimax polynomial: error 1e-8 before
/// rounding. A third of the work of the general routine, with the same special values.
KILOCHAIN_FN Pack<float> log(Pack<float> x) {
  const Binary<float> parts = binary_of(x);
  const Pack<float> f = parts.mantissa - 1.0F;
  constexpr float coefficients[] = {0.051578179F, -0.119064316F, 0.15043208F,  -0.168683589F,
                                    0.199747935F, -0.249901384F, 0.333335459F, -0.500001252F};
  return parts.exponent * static_cast<float>(ln2) + (f + f * f * polynomial(f, coefficients));
}

/// Here log(1 + f) is 2 atanh(s) for s = f / (2 + f), by the series to s^23: error 1e-18. Its first
/// term, 2 s, is taken as f - s f.
KILOCHAIN_OUT_OF_LINE Pack<double> log(Pack<double> x) {
  const Binary<double> parts = binary_of(x);
  const Pack<double> f = parts.mantissa - 1.0;
  const Pack<double> s = f / (2.0 + f);
  constexpr double terms[] = {2.0 / 23, 2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13,
                              2.0 / 11, 2.0 / 9,  2.0 / 7,  2.0 / 5,  2.0 / 3};
  return parts.exponent * ln2 + (f - s * (f - s * s * polynomial(s * s, terms)));
}

#undef KILOCHAIN_OUT_OF_LINE

/// log(u) + (x - (u - 1)) / u, where u is 1 + x as rounded (Goldberg 1991, theorem 4).
KILOCHAIN_FN Pack<float> log1p(Pack<float> x) {
  const Pack<float> u = 1.0F + x;
  const Pack<float> lost = (x - (u - 1.0F)) * fast_reciprocal(u);
  return log(u) + select(lost < 1.0F, lost, Pack<float>(0.0F));
}

}  // namespace kilochain::kernels
