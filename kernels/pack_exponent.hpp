// Takes the numbers of a pack apart into exponents and fractions, and puts them together. AVX-512
// has instructions for that; other processors work on the bits.
#pragma once

#include <limits>

#include "kernels/pack.hpp"

namespace kilochain::kernels {

/// 2^exponent * mantissa, with the mantissa in [3/4, 3/2). The exponent of zero is -inf, that of
/// infinity is inf, and one of the two is NaN for a negative number or a NaN.
template <class T>
struct Binary {
  Pack<T> exponent;
  Pack<T> mantissa;
};

#if defined(__AVX512DQ__)

/// By the float32 or the float64 form of an instruction.
#define KILOCHAIN_BY_INSTRUCTION(name, ...)                      \
  if constexpr (sizeof(T) == sizeof(float)) {                    \
    KILOCHAIN_BY_PART(Pack<T>, _mm512_##name##_ps(__VA_ARGS__)); \
  } else {                                                       \
    KILOCHAIN_BY_PART(Pack<T>, _mm512_##name##_pd(__VA_ARGS__)); \
  }

template <class T>
KILOCHAIN_FN Pack<T> mantissa_of(Pack<T> x) {
  KILOCHAIN_BY_INSTRUCTION(getmant, x.part[i], _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan)
}

template <class T>
KILOCHAIN_FN Pack<T> floor_of_log2(Pack<T> x) {
  KILOCHAIN_BY_INSTRUCTION(getexp, x.part[i])
}

template <class T>
KILOCHAIN_FN Binary<T> binary_of(Pack<T> x) {
  Pack<T> mantissa = mantissa_of(x);
  return {floor_of_log2(x) - floor_of_log2(mantissa), mantissa};
}

/// x as a whole number and a fraction in [0, 1].
template <class T>
struct WholeAndFraction {
  static constexpr bool overflows_to_infinity = true;

  Pack<T> x;

  KILOCHAIN_FN Pack<T> fraction() const {
      KILOCHAIN_BY_INSTRUCTION(reduce, x.part[i], _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)}

  /// factor * 2^whole.
  KILOCHAIN_FN Pack<T> scale(Pack<T> factor) const {
    KILOCHAIN_BY_INSTRUCTION(scalef, factor.part[i], x.part[i])
  }
};

#undef KILOCHAIN_BY_INSTRUCTION

#else

template <class T>
struct Format : std::numeric_limits<T> {
  /// The compiler's vector, since xsimd 8 asserts that ARM's shifts are shorter than these.
  typedef xsimd::as_unsigned_integer_t<T> Bits  // NOLINT(modernize-use-using)
      __attribute__((vector_size(sizeof(xsimd::batch<T>))));

  static constexpr int places = Format::digits - 1;
  static constexpr int bias = Format::max_exponent - 1;
  /// From here on numbers have no fraction, and their lowest bits count.
  static constexpr T first_whole = T(1LL << places);

  // Only this cast turns one vector type into another.
  // NOLINTBEGIN(google-readability-casting)
  static KILOCHAIN_FN Bits bits(xsimd::batch<T> x) { return (Bits)x.data; }
  static KILOCHAIN_FN xsimd::batch<T> number(Bits x) {
    return (typename xsimd::batch<T>::register_type)x;
  }
  // NOLINTEND(google-readability-casting)
};

/// A subnormal number counts as zero.
template <class T>
KILOCHAIN_FN Binary<T> binary_of(Pack<T> x) {
  using F = Format<T>;
  Pack<T> exponent;
  Pack<T> mantissa;
  KILOCHAIN_UNROLL for (int i = 0; i < pack_parts<T>; ++i) {
    // Adding half a unit carries into the exponent from a mantissa of 3/2 on.
    const auto biased = (F::bits(x.part[i]) + (F::bits(1) - F::bits(0.75))) >> F::places;
    mantissa.part[i] = F::number(F::bits(x.part[i]) + F::bits(1) - (biased << F::places));
    exponent.part[i] = F::number(biased | F::bits(F::first_whole)) - (F::first_whole + F::bias);
  }
  exponent = select(x < F::infinity(), exponent, x);
  exponent = select(x < F::min(), Pack<T>(-F::infinity()), exponent);
  return {select(x < T(0), Pack<T>(F::quiet_NaN()), exponent), mantissa};
}

/// x as a whole number and a fraction in [0, 1], for x up to the type's largest exponent.
template <class T>
struct WholeAndFraction {
  static constexpr bool overflows_to_infinity = false;

  Pack<T> x;

  KILOCHAIN_FN Pack<T> fraction() const { return x - (shifted() - shift); }

  /// factor * 2^whole, or 0 where that is subnormal.
  KILOCHAIN_FN Pack<T> scale(Pack<T> factor) const {
    return select(x < T(1 - F::bias), Pack<T>(0), factor * power_of_two(shifted()));
  }

 private:
  using F = Format<T>;
  static constexpr T shift = F::first_whole * 3 / 2 + F::bias;

  /// The sum has no bits left for a fraction, and its lowest hold whole + bias. Just under a half
  /// is taken off, so that 0 keeps a whole part of 0.
  KILOCHAIN_FN Pack<T> shifted() const { return (x - (1 - F::epsilon()) / 2) + shift; }

  static KILOCHAIN_FN Pack<T> power_of_two(Pack<T> sum) {
    KILOCHAIN_BY_PART(Pack<T>, F::number(F::bits(sum.part[i]) << F::places));
  }
};

#endif

}  // namespace kilochain::kernels
