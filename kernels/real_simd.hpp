// Packs of chains as real types on the CPU. Both precisions have as many lanes as one float
// register, so a float64 pack fills two.
#pragma once

#include <xsimd/xsimd.hpp>

#include "kernels/portable.hpp"

namespace kilochain::kernels {

inline constexpr int pack_lanes = xsimd::batch<float>::size;

template <class T>
inline constexpr int pack_parts = pack_lanes / xsimd::batch<T>::size;

#define KILOCHAIN_BY_PART(Result, expression)                                                 \
  Result result;                                                                              \
  KILOCHAIN_UNROLL for (int i = 0; i < pack_parts<T>; ++i) { result.part[i] = (expression); } \
  return result

template <class T>
struct Mask {
  xsimd::batch_bool<T> part[pack_parts<T>];

  friend KILOCHAIN_FN Mask operator&&(Mask a, Mask b) {
    KILOCHAIN_BY_PART(Mask, a.part[i] & b.part[i]);
  }
  friend KILOCHAIN_FN Mask operator||(Mask a, Mask b) {
    KILOCHAIN_BY_PART(Mask, a.part[i] | b.part[i]);
  }
  friend KILOCHAIN_FN Mask operator!(Mask a) { KILOCHAIN_BY_PART(Mask, ~a.part[i]); }
};

template <class T>
struct Pack {
  using Batch = xsimd::batch<T>;
  Batch part[pack_parts<T>];

  Pack() = default;
  KILOCHAIN_FN Pack(T value) {  // NOLINT(google-explicit-constructor): stands in for a scalar
    KILOCHAIN_UNROLL for (int i = 0; i < pack_parts<T>; ++i) { part[i] = Batch(value); }
  }

#define KILOCHAIN_OPERATOR(Result, op)                     \
  friend KILOCHAIN_FN Result operator op(Pack a, Pack b) { \
    KILOCHAIN_BY_PART(Result, a.part[i] op b.part[i]);     \
  }
  KILOCHAIN_OPERATOR(Pack, +)
  KILOCHAIN_OPERATOR(Pack, -)
  KILOCHAIN_OPERATOR(Pack, *)
  KILOCHAIN_OPERATOR(Pack, /)
  KILOCHAIN_OPERATOR(Mask<T>, <)
  KILOCHAIN_OPERATOR(Mask<T>, <=)
  KILOCHAIN_OPERATOR(Mask<T>, ==)
#undef KILOCHAIN_OPERATOR

  friend KILOCHAIN_FN Mask<T> operator>(Pack a, Pack b) { return b < a; }
  friend KILOCHAIN_FN Pack operator-(Pack a) { KILOCHAIN_BY_PART(Pack, -a.part[i]); }
  KILOCHAIN_FN Pack& operator+=(Pack other) { return *this = *this + other; }
  KILOCHAIN_FN Pack& operator-=(Pack other) { return *this = *this - other; }
  KILOCHAIN_FN Pack& operator*=(Pack other) { return *this = *this * other; }
};

template <class T>
KILOCHAIN_FN void store(T* to, Pack<T> value) {
  KILOCHAIN_UNROLL for (int i = 0; i < pack_parts<T>; ++i) {
    value.part[i].store_unaligned(to + i * xsimd::batch<T>::size);
  }
}

template <class T>
struct RealTraits<Pack<T>> {
  using Element = T;
  using Single = Pack<float>;
  static constexpr int lanes = pack_lanes;

  static KILOCHAIN_FN Pack<T> load(const T* from) {
    KILOCHAIN_BY_PART(Pack<T>, xsimd::batch<T>::load_unaligned(from + i * xsimd::batch<T>::size));
  }

  static KILOCHAIN_FN Pack<T> convert(Pack<T> value) { return value; }

  template <class From>
  static KILOCHAIN_FN Pack<T> convert(Pack<From> value) {
    typedef From Source __attribute__((vector_size(sizeof(From) * lanes)));  // NOLINT
    typedef T Target __attribute__((vector_size(sizeof(T) * lanes)));        // NOLINT
    Source source;
    __builtin_memcpy(&source, &value, sizeof(source));
    const Target target = __builtin_convertvector(source, Target);
    return load(reinterpret_cast<const T*>(&target));
  }
};

template <class T>
KILOCHAIN_FN Pack<T> select(Mask<T> mask, Pack<T> yes, Pack<T> no) {
  KILOCHAIN_BY_PART(Pack<T>, xsimd::select(mask.part[i], yes.part[i], no.part[i]));
}

template <class T>
KILOCHAIN_FN bool any(Mask<T> mask) {
  return xsimd::any(mask.part[0] | mask.part[pack_parts<T> - 1]);
}

#define KILOCHAIN_FORWARD(name)                         \
  template <class T>                                    \
  KILOCHAIN_FN Pack<T> name(Pack<T> x) {                \
    KILOCHAIN_BY_PART(Pack<T>, xsimd::name(x.part[i])); \
  }
KILOCHAIN_LIBRARY_FUNCTIONS(KILOCHAIN_FORWARD)
#undef KILOCHAIN_FORWARD

/// A model's per-chain work may hold hundreds of these, and inlined they take long to compile.
#define KILOCHAIN_OUT_OF_LINE(name) \
  [[gnu::noinline, gnu::const]] inline Pack<double> name(Pack<double> x) { return name<double>(x); }
KILOCHAIN_OUT_OF_LINE(exp)
KILOCHAIN_OUT_OF_LINE(log)
#undef KILOCHAIN_OUT_OF_LINE

/// xsimd 8's float32 lgamma spoils the other lanes when one lies between 0.75 and 1.25.
KILOCHAIN_FN Pack<float> lgamma(Pack<float> x) {
  return convert<Pack<float>>(lgamma(convert<Pack<double>>(x)));
}

template <class T>
KILOCHAIN_FN Pack<T> atan2(Pack<T> y, Pack<T> x) {
  KILOCHAIN_BY_PART(Pack<T>, xsimd::atan2(y.part[i], x.part[i]));
}

template <class T>
KILOCHAIN_FN Pack<T> pow(Pack<T> x, Pack<T> y) {
  KILOCHAIN_BY_PART(Pack<T>, xsimd::pow(x.part[i], y.part[i]));
}

/// Unspecified where either argument is NaN.
template <class T>
KILOCHAIN_FN Pack<T> fast_max(Pack<T> a, Pack<T> b) {
  KILOCHAIN_BY_PART(Pack<T>, xsimd::max(a.part[i], b.part[i]));
}

template <class T>
KILOCHAIN_FN Pack<T> negative_magnitude(Pack<T> x) {
  KILOCHAIN_BY_PART(Pack<T>, x.part[i] | xsimd::batch<T>(T(-0.0)));
}

/// 2^f on [0, 1], by the degree-5 minimax polynomial that is exact at 0: relative error 1e-7.
KILOCHAIN_FN Pack<float> exp2_of_fraction(Pack<float> f) {
  const Pack<float> high = 0.0557999127F + f * (0.00901702885F + f * 0.00186713052F);
  return 1.0F + f * (0.693151295F + f * (0.240164444F + f * high));
}

#if defined(__AVX512DQ__)

inline constexpr int round_down = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;

/// 2^x, as 2^floor(x) 2^f. NaN stays NaN.
KILOCHAIN_FN Pack<float> fast_exp2(Pack<float> x) {
  Pack<float> result;
  result.part[0] = _mm512_reduce_ps(x.part[0], round_down);
  result.part[0] = _mm512_scalef_ps(exp2_of_fraction(result).part[0], x.part[0]);
  return result;
}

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

/// log(2^e (1 + f)) for f in [-1/4, 1/2), by a degree-9 minimax polynomial: error 1e-8 before
/// rounding. A third of the work of the general routine, with the same special values.
KILOCHAIN_FN Pack<float> log(Pack<float> x) {
  Pack<float> f;
  Pack<float> e;
  f.part[0] = _mm512_getmant_ps(x.part[0], _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan);
  e.part[0] = _mm512_getexp_ps(x.part[0]) - _mm512_getexp_ps(f.part[0]);
  f -= 1.0F;
  constexpr float coefficients[] = {0.051578179F, -0.119064316F, 0.15043208F,  -0.168683589F,
                                    0.199747935F, -0.249901384F, 0.333335459F, -0.500001252F};
  // Even and odd powers side by side halve the wait for the result.
  const Pack<float> square = f * f;
  Pack<float> odd = coefficients[0];
  Pack<float> even = coefficients[1];
  KILOCHAIN_UNROLL for (int k = 2; k < 8; k += 2) {
    odd = odd * square + coefficients[k];
    even = even * square + coefficients[k + 1];
  }
  return e * static_cast<float>(ln2) + (f + square * (even + odd * f));
}

/// The product's rounding adds a relative error of 1e-7 |x|, as that of x itself does.
KILOCHAIN_FN Pack<float> exp(Pack<float> x) { return fast_exp2(x * static_cast<float>(1 / ln2)); }

/// log(u) + (x - (u - 1)) / u, where u is 1 + x as rounded (Goldberg 1991, theorem 4).
KILOCHAIN_FN Pack<float> log1p(Pack<float> x) {
  const Pack<float> u = 1.0F + x;
  const Pack<float> lost = (x - (u - 1.0F)) * fast_reciprocal(u);
  return log(u) + select(lost < 1.0F, lost, Pack<float>(0.0F));
}

/// Here 2^f is sqrt(2) e^t with t = (f - 1/2) ln 2, by the Taylor series to t^12: error 2e-16.
KILOCHAIN_FN Pack<double> fast_exp2(Pack<double> x) {
  using T = double;
  const auto fraction = [&] {
    KILOCHAIN_BY_PART(Pack<T>, _mm512_reduce_pd(x.part[i], round_down));
  };
  const Pack<T> t = (fraction() - 0.5) * ln2;
  T coefficient = 1.41421356237309504880 / 479001600;
  const Pack<T> square = t * t;
  Pack<T> even = coefficient;
  Pack<T> odd = 0.0;
  KILOCHAIN_UNROLL for (int power = 12; power > 0; power -= 2) {
    coefficient *= power;
    odd = power == 12 ? Pack<T>(coefficient) : odd * square + coefficient;
    coefficient *= power - 1;
    even = even * square + coefficient;
  }
  const Pack<T> series = even + odd * t;
  KILOCHAIN_BY_PART(Pack<T>, _mm512_scalef_pd(series.part[i], x.part[i]));
}

#else

/// 2^x for x <= 0, as 2^floor(x) 2^f; 0 below 2^-126. NaN stays NaN.
KILOCHAIN_FN Pack<float> fast_exp2(Pack<float> x) {
  x = select(x < -127.0F, Pack<float>(-127.0F), x);
  const Pack<float> whole = floor(x);
  x.part[0] = xsimd::ldexp(exp2_of_fraction(x - whole).part[0], xsimd::to_int(whole.part[0]));
  return x;
}

KILOCHAIN_FN Pack<float> fast_reciprocal(Pack<float> x) { return 1.0F / x; }
KILOCHAIN_FN Pack<double> fast_exp2(Pack<double> x) { return exp2(x); }

#endif

KILOCHAIN_FN Pack<double> fast_reciprocal(Pack<double> x) { return 1.0 / x; }

#undef KILOCHAIN_BY_PART

}  // namespace kilochain::kernels
