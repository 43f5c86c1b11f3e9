// Random numbers from Philox4x32-10, keyed by the seed and counted by chain and step, so that no
// draw depends on which thread makes it. The GPU takes the bits from cuRAND, the CPU from Random123.
#pragma once

#if defined(__CUDACC__)
#include <curand_kernel.h>
#else
#include <Random123/philox.h>
#endif

#include "kernels/functions.hpp"
#include "kernels/matrix.hpp"

namespace kilochain::kernels {

struct Words {
  unsigned word[4];
};

struct Key {
  unsigned low;
  unsigned high;
};

#if defined(__CUDACC__)
KILOCHAIN_FN Words philox(Words counter, Key key) {
#if defined(__CUDA_ARCH__)
  const auto& c = counter.word;
  const uint4 bits =
      curand_Philox4x32_10(make_uint4(c[0], c[1], c[2], c[3]), make_uint2(key.low, key.high));
  return {{bits.x, bits.y, bits.z, bits.w}};
#else
  __builtin_trap();  // nvcc's host pass only launches kernels
#endif
}
#else
KILOCHAIN_FN Words philox(Words counter, Key key) {
  const auto& c = counter.word;
  const auto bits = r123::Philox4x32()({{c[0], c[1], c[2], c[3]}}, {{key.low, key.high}});
  return {{bits[0], bits[1], bits[2], bits[3]}};
}
#endif

/// One step's random numbers. They have float32 resolution: 31 bits in the tails.
template <class Real>
class Random {
 public:
  struct Uniforms {
    Single<Real> value[4];  ///< in (0, 1]

    KILOCHAIN_FN Real operator[](int i) const { return convert<Real>(value[i]); }
  };

  KILOCHAIN_FN Random(Key key, int chain, unsigned step)
      : key_(key), chain_(static_cast<unsigned>(chain)), step_(step) {}

  KILOCHAIN_FN Uniforms uniforms() {
    float values[4][lanes<Real>];
#if !defined(__CUDACC__)
#pragma omp simd
#endif
    for (int lane = 0; lane < lanes<Real>; ++lane) {
      const Words bits = philox({{chain_ + static_cast<unsigned>(lane), step_, calls_, 0}}, key_);
      KILOCHAIN_UNROLL for (int i = 0; i < 4; ++i) {
        values[i][lane] = (static_cast<float>(static_cast<int>(bits.word[i] >> 1U)) + 0.5F) * 0x1p-31F;
      }
    }
    ++calls_;
    Uniforms result;
    KILOCHAIN_UNROLL for (int i = 0; i < 4; ++i) { result.value[i] = load<Single<Real>>(values[i]); }
    return result;
  }

  /// Box-Muller: sqrt(-2 log u) (cos 2 pi v, sin 2 pi v).
  KILOCHAIN_FN void fill_normal(Vector<Real> out, int count) {
    using Narrow = Single<Real>;
    for (int first = 0; first < count; first += 4) {
      const Uniforms u = uniforms();
      KILOCHAIN_UNROLL for (int i = 0; i < 4; i += 2) {
        if (first + i < count) {
          const Narrow radius = sqrt(Narrow(-2) * log(u.value[i]));
          const Narrow angle = (u.value[i + 1] - Narrow(0.5F)) * splat<Narrow>(2 * pi);
          out.set(first + i, convert<Real>(radius * cos(angle)));
          if (first + i + 1 < count) {
            out.set(first + i + 1, convert<Real>(radius * sin(angle)));
          }
        }
      }
    }
  }

  /// -2 log of a product of dof / 2 uniforms, for an even dof of at most 64.
  KILOCHAIN_FN Real chi_squared(int dof) {
    Real product(1);
    for (int first = 0; first < dof / 2; first += 4) {
      const Uniforms u = uniforms();
      KILOCHAIN_UNROLL for (int i = 0; i < 4; ++i) {
        if (first + i < dof / 2) {
          product *= u[i];
        }
      }
    }
    return Real(-2) * log(product);
  }

 private:
  Key key_;
  unsigned chain_;
  unsigned step_;
  unsigned calls_ = 0;
};

}  // namespace kilochain::kernels
