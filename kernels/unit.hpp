// The CPU's unit of work, which is the same for every instruction set.
#pragma once

#include "kernels/real_simd.hpp"

namespace kilochain::kernels {

inline constexpr int unit_chains = 16;
static_assert(unit_chains % pack_lanes == 0 && block_chains % unit_chains == 0);

template <class Function>
KILOCHAIN_FN void for_each_pack(int first, Function function) {
#pragma GCC unroll 1
  for (int chain = first; chain < first + unit_chains; chain += pack_lanes) {
    function(chain);
  }
}

}  // namespace kilochain::kernels
