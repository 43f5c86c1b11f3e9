// Random numbers from Philox4x32-10, keyed by the seed and counted by chain and step, so that no
// draw depends on which thread makes it. The GPU takes the bits from cuRAND, the CPU from
// Random123.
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
    const Words counter{{chain_, step_, calls_++, 0}};
    const Key key = key_;
    for (int lane = 0; lane < lanes<Real>; ++lane) {
      const Words bits = philox(
          {{counter.word[0] + static_cast<unsigned>(lane), counter.word[1], counter.word[2], 0}},
          key);
      KILOCHAIN_UNROLL for (int i = 0; i < 4; ++i) {
        values[i][lane] =
            (static_cast<float>(static_cast<int>(bits.word[i] >> 1U)) + 0.5F) * 0x1p-31F;
      }
    }
    Uniforms result;
    KILOCHAIN_UNROLL for (int i = 0; i < 4; ++i) {
      result.value[i] = load<Single<Real>>(values[i]);
    }
    return result;
  }

  KILOCHAIN_FN void fill_normal(Vector<Real> out, int count) {
    for (int first = 0; first < count; first += 4) {
      const Uniforms u = uniforms();
      KILOCHAIN_UNROLL for (int i = 0; i < 4; i += 2) {
        if (first + i < count) {
          const NormalPair z = box_muller(u.value[i], u.value[i + 1]);
          out.set(first + i, convert<Real>(z.first));
          if (first + i + 1 < count) {
            out.set(first + i + 1, convert<Real>(z.second));
          }
        }
      }
    }
  }

  /// Twice a gamma(dof / 2), for dof >= 2, by Marsaglia and Tsang's rejection: with a = dof/2 - 1/3
  /// and v = (1 + z / sqrt(9 a))^3, accept a v if log u < z^2 / 2 + a (1 - v + log v).
  /// Lanes retry together, so this must be the last that a step asks for.
  KILOCHAIN_FN Real chi_squared(int dof) {
    const double a = 0.5 * dof - 1.0 / 3;
    Narrow found(0);
    while (any(found == Narrow(0))) {
      const Uniforms u = uniforms();
      const Narrow z = box_muller(u.value[0], u.value[1]).first;
      const Narrow root = Narrow(1) + z * splat<Narrow>(1 / sqrt(9 * a));
      const Narrow v = root * root * root;
      const Narrow bound = Narrow(0.5F) * z * z + splat<Narrow>(a) * (Narrow(1) - v + log(v));
      found = select(found == Narrow(0) && log(u.value[2]) < bound, v, found);
    }
    return Real(2 * a) * convert<Real>(found);
  }

 private:
  using Narrow = Single<Real>;

  struct NormalPair {
    Narrow first;
    Narrow second;
  };

  /// sqrt(-2 log u) (cos t, sin t) for a uniform angle t. That is made from t / 4, whose sine
  /// needs no range reduction (Taylor's series is good to 3e-9 up to pi / 4), by doubling twice.
  static KILOCHAIN_FN NormalPair box_muller(Narrow u, Narrow v) {
    const Narrow t = (v - Narrow(0.5F)) * splat<Narrow>(pi / 2);
    Narrow series(1);
    KILOCHAIN_UNROLL for (int k = 8; k > 0; k -= 2) {
      series = Narrow(1) - t * t * splat<Narrow>(1.0 / (k * (k + 1))) * series;
    }
    const Narrow sine = t * series;
    const Narrow half_sine = Narrow(2) * sine * sqrt(Narrow(1) - sine * sine);
    const Narrow half_cosine = Narrow(1) - Narrow(2) * sine * sine;
    const Narrow radius = sqrt(fabs(Narrow(2) * log(u)));
    return {radius * (half_cosine * half_cosine - half_sine * half_sine),
            radius * Narrow(2) * half_sine * half_cosine};
  }

  Key key_;
  unsigned chain_;
  unsigned step_;
  unsigned calls_ = 0;
};

}  // namespace kilochain::kernels
