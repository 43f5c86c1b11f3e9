// A polynomial with constant coefficients, for any real type.
#pragma once

#include "kernels/portable.hpp"

namespace kilochain::kernels {

/// Even and odd powers side by side, which halves the wait for the result.
template <class Real, class Number, int Count>
KILOCHAIN_FN Real polynomial(Real x, const Number (&highest_first)[Count]) {
  Real sums[2] = {Real(highest_first[0]), Real(highest_first[1])};
  KILOCHAIN_UNROLL for (int k = 2; k < Count; ++k) {
    sums[k % 2] = sums[k % 2] * (x * x) + Real(highest_first[k]);
  }
  return sums[Count % 2] * x + sums[1 - Count % 2];
}

}  // namespace kilochain::kernels
