// The normal distribution's tail with its exponential taken out, which never underflows.
#pragma once

#include "kernels/functions.hpp"
#include "kernels/polynomial.hpp"

namespace kilochain::kernels {

/// P(Z > z) exp(z^2 / 2) for a finite z >= 0. Times z + 4, it is a gentle function of
/// q = (z - 4) / (z + 4) on [-1, 1], and these are its Chebyshev interpolants: before rounding, the
/// relative error is 1.1e-7 in float32 and 2.4e-16 in float64.
template <class Real>
KILOCHAIN_FN Real scaled_normal_tail(Real z) {
  const Real inverse = reciprocal_above_one(z + Real(4));
  const Real q = (z - Real(4)) * inverse;
  if constexpr (sizeof(Element<Real>) == sizeof(float)) {
    constexpr float terms[] = {-0.000162616316F, 0.000129340123F, 0.00157575208F, -0.00347619646F,
                               -0.00752125553F,  0.0603953134F,   -0.186524184F,  0.387137559F,
                               -0.607896596F,    0.755285127F};
    return inverse * polynomial(q, terms);
  } else {
    constexpr double terms[] = {
        -1.773740504395488e-9,  -1.2845818869939629e-9,  1.6536044775508792e-8,
        1.9608339140946673e-8,  -7.9898507525626396e-8,  -1.6231917680475089e-7,
        2.662327898883588e-7,   1.0270948807114522e-6,   -6.2620687669595993e-7,
        -5.9229798276747738e-6, 7.152737509308804e-7,    3.5145644585823852e-5,
        -1.9079074883936747e-6, -0.00023109515078768743, 0.00013334425890372839,
        0.0016308184878823644,  -0.0034796923628903558,  -0.007540188969137313,
        0.0603965748907624,     -0.1865218579595672,     0.38713740074221652,
        -0.60789664197189312,   0.75528513041575149};
    return inverse * polynomial(q, terms);
  }
}

}  // namespace kilochain::kernels
