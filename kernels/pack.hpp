// A pack of chains in SIMD registers, with xsimd's operations. Both precisions have as many lanes
// as one float register, so a float64 pack fills two. Users include kernels/real_simd.hpp.
#pragma once

#include <xsimd/xsimd.hpp>

#include "kernels/portable.hpp"

#if defined(XSIMD_NO_SUPPORTED_ARCHITECTURE)
#error "kilochain needs a vector unit that xsimd supports, such as x86-64's or 64-bit ARM's"
#endif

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

}  // namespace kilochain::kernels
