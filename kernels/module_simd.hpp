// The entry points of a density compiled for the CPU. Generated code includes this last, having
// defined the struct `Generated`. Each call covers `unit_chains` chains.
#pragma once

#include "kernels/density.hpp"
#include "kernels/real_simd.hpp"
#include "kernels/unit.hpp"

namespace kilochain::kernels {

/// Subnormal numbers cost a hundred cycles each, and far tails of components are full of them.
class FlushSubnormals {
#if defined(__SSE2__)
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

template <class Row>
void sum_rows(const DensityCall& call, int first, int tile) {
  [[maybe_unused]] const FlushSubnormals flush;
  for_each_pack(first, [&](int chain) {
    if (call.gradients) {
      Generated::rows<Pack<double>, Row, true>(call, chain, tile);
    } else {
      Generated::rows<Pack<double>, Row, false>(call, chain, tile);
    }
  });
}

template <class Row>
void sum_memberships(const MembershipCall& call, int first) {
  [[maybe_unused]] const FlushSubnormals flush;
  for_each_pack(first, [&](int row) { Generated::memberships<Pack<double>, Row>(call, row); });
}

#pragma GCC visibility push(default)
extern "C" {

void kilochain_prepare(const DensityCall& call, int first, int /*tile*/) {
  for_each_pack(first, [&](int chain) { Generated::prepare<Pack<double>>(call, chain); });
}

void kilochain_rows32(const DensityCall& call, int first, int tile) {
  sum_rows<Pack<float>>(call, first, tile);
}

void kilochain_rows64(const DensityCall& call, int first, int tile) {
  sum_rows<Pack<double>>(call, first, tile);
}

void kilochain_finish(const DensityCall& call, int first, int /*tile*/) {
  for_each_pack(first, [&](int chain) { Generated::finish<Pack<double>>(call, chain); });
}

void kilochain_memberships(const MembershipCall& call, int first) {
  if (call.density.single) {
    sum_memberships<Pack<float>>(call, first);
  } else {
    sum_memberships<Pack<double>>(call, first);
  }
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace kilochain::kernels
