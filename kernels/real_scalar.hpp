// float and double as real types: one chain to a CUDA thread. NVRTC reads this with no includes.
#pragma once

#include "kernels/portable.hpp"

#if !defined(__CUDACC_RTC__)
#include <math.h>  // NOLINT(modernize-deprecated-headers): the global names, as on the device
#endif

namespace kilochain::kernels {

template <class T>
struct ScalarTraits {
  using Element = T;
  using Single = float;
  static constexpr int lanes = 1;
  static KILOCHAIN_FN T load(const T* from) { return *from; }
  template <class From>
  static KILOCHAIN_FN T convert(From value) {
    return static_cast<T>(value);
  }
};

template <>
struct RealTraits<float> : ScalarTraits<float> {};
template <>
struct RealTraits<double> : ScalarTraits<double> {};

#define KILOCHAIN_USE(name) using ::name;
KILOCHAIN_LIBRARY_FUNCTIONS(KILOCHAIN_USE)
#undef KILOCHAIN_USE
using ::atan2;
using ::pow;

KILOCHAIN_FN void store(double* to, double value) { *to = value; }
KILOCHAIN_FN bool any(bool mask) { return mask; }

template <class T>
KILOCHAIN_FN T select(bool mask, T yes, T no) {
  return mask ? yes : no;
}

/// Unspecified where either argument is NaN.
KILOCHAIN_FN float fast_max(float a, float b) { return ::fmaxf(a, b); }
KILOCHAIN_FN double fast_max(double a, double b) { return ::fmax(a, b); }

template <class T>
KILOCHAIN_FN T negative_magnitude(T x) {
  return -fabs(x);
}

/// 2^x for x <= 0, to 2 ulp. NaN stays NaN.
KILOCHAIN_FN float fast_exp2(float x) {
#if defined(__CUDA_ARCH__)
  float result;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return ::exp2f(x);
#endif
}
KILOCHAIN_FN double fast_exp2(double x) { return ::exp2(x); }

/// 1/x, good enough for a gradient.
KILOCHAIN_FN float fast_reciprocal(float x) {
#if defined(__CUDA_ARCH__)
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return 1.0F / x;
#endif
}
KILOCHAIN_FN double fast_reciprocal(double x) { return 1.0 / x; }

/// 1/x for a finite x >= 1, to 2 ulp.
template <class Real>
KILOCHAIN_FN Real reciprocal_above_one(Real x) {
  return fast_reciprocal(x);
}

}  // namespace kilochain::kernels
