// The few spellings that differ between the host compiler, nvcc and NVRTC.
#pragma once

#if defined(__CUDACC_RTC__)
#define KILOCHAIN_FN __device__ __forceinline__
#elif defined(__CUDACC__)
#define KILOCHAIN_FN __host__ __device__ __forceinline__
#else
#define KILOCHAIN_FN inline __attribute__((always_inline))
#endif

/// Unrolls a loop of constant length, so that the arrays it indexes stay in registers.
#if defined(__CUDACC__)
#define KILOCHAIN_UNROLL _Pragma("unroll")
#else
#define KILOCHAIN_UNROLL _Pragma("GCC unroll 64")
#endif

/// A GPU thread needs several rows in flight to hide its loads; a CPU overlaps them by itself.
#if defined(__CUDACC__)
#define KILOCHAIN_ROW_LOOP _Pragma("unroll 4")
#else
#define KILOCHAIN_ROW_LOOP
#endif

namespace kilochain::kernels {

#if defined(__CUDACC_RTC__)
#define KILOCHAIN_INFINITY __longlong_as_double(0x7ff0000000000000LL)
#else
#define KILOCHAIN_INFINITY __builtin_huge_val()
#endif

inline constexpr double pi = 3.14159265358979323846;
inline constexpr double ln2 = 0.69314718055994530942;

/// Chains come in blocks of one warp. A block belongs to one fit.
inline constexpr int block_chains = 32;

/// A GPU must otherwise find out at each load which kind of memory a stored pointer leads to.
template <class T>
KILOCHAIN_FN const T* in_global_memory(const T* pointer) {
#if defined(__CUDA_ARCH__)
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

/// What kernels need to know of a real type: a scalar, or a pack with one lane per chain.
template <class Real>
struct RealTraits;

template <class Real>
inline constexpr int lanes = RealTraits<Real>::lanes;

/// float or double.
template <class Real>
using Element = typename RealTraits<Real>::Element;

/// The float32 type with as many lanes.
template <class Real>
using Single = typename RealTraits<Real>::Single;

template <class Real>
KILOCHAIN_FN Real load(const Element<Real>* from) {
  return RealTraits<Real>::load(from);
}

/// Changes precision, lane by lane.
template <class To, class From>
KILOCHAIN_FN To convert(From value) {
  return RealTraits<To>::convert(value);
}

/// The same number in every lane.
template <class Real>
KILOCHAIN_FN Real splat(double value) {
  return Real(static_cast<Element<Real>>(value));
}

/// Builds a real from `value(lane)`: for gathers, and for other work that differs by lane.
template <class Real, class Function>
KILOCHAIN_FN Real by_lane(Function value) {
  Element<Real> values[lanes<Real>];
  for (int lane = 0; lane < lanes<Real>; ++lane) {
    values[lane] = static_cast<Element<Real>>(value(lane));
  }
  return load<Real>(values);
}

}  // namespace kilochain::kernels

/// The one-argument functions that both <cmath> and xsimd provide under these names.
// clang-format off
#define KILOCHAIN_LIBRARY_FUNCTIONS(F) \
  F(exp) F(exp2) F(expm1) F(log) F(log1p) F(sqrt) F(fabs) F(sin) F(cos) F(tan) F(asin) F(acos) \
  F(atan) F(sinh) F(cosh) F(tanh) F(erf) F(erfc) F(lgamma) F(floor) F(ceil)
// clang-format on
