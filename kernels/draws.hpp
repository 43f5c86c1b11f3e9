// A draw from each of the language's distributions, for any real type. A `Source` has `uniform()`,
// in (0, 1), and `normal()`. Lanes retry together, and an argument that is NaN ends every loop.
#pragma once

#include "kernels/functions.hpp"

/// For what many distributions call: inlined everywhere, it would take long to compile.
#if defined(__CUDACC__)
#define KILOCHAIN_SHARED_FN __host__ __device__ __noinline__
#else
#define KILOCHAIN_SHARED_FN __attribute__((noinline))
#endif

namespace kilochain::kernels {

enum class Law : unsigned char {
  normal,
  cauchy,
  student_t,
  laplace,
  lognormal,
  half_normal,
  half_cauchy,
  exponential,
  rayleigh,
  gamma,
  inverse_gamma,
  beta,
  uniform,
  log_uniform,
  bernoulli,
  binomial,
  poisson
};

/// The logarithm of a draw from gamma(shape, 1), exact for shapes so small that the draw
/// underflows. It is gamma(shape + 1) uniform^(1 / shape), by Marsaglia and Tsang's rejection: with
/// d = shape + 2/3 and v = (1 + z / sqrt(9 d))^3, take d v if log u < z^2 / 2 + d (1 - v + log v).
template <class Real, class Source>
KILOCHAIN_SHARED_FN Real draw_log_gamma(Real shape, Source& source) {
  const Real d = shape + Real(2.0 / 3);
  const Real slope = Real(1) / sqrt(Real(9) * d);
  Real log_v(0);
  Real pending(1);
  while (any(Real(0) < pending)) {
    const Real z = source.normal();
    const Real root = Real(1) + slope * z;
    log_v = where(pending, Real(3) * log(root), log_v);
    const Real bound = Real(0.5) * z * z + d * (Real(1) - root * root * root + log_v);
    pending *= indicator<Real>(root <= Real(0) || bound <= log(source.uniform()));
  }
  return log(d) + log_v + log(source.uniform()) / shape;
}

template <class Real, class Source>
KILOCHAIN_FN Real draw_beta(Real a, Real b, Source& source) {
  const Real first = draw_log_gamma(a, source);
  return logistic(first - draw_log_gamma(b, source));
}

/// Counts how many of n uniforms lie under p. Their median is a beta, and settles half of them.
/// The last few are drawn one by one.
template <class Real, class Source>
KILOCHAIN_SHARED_FN Real draw_binomial(Real n, Real p, Source& source) {
  const Real few(24);
  Real count(0);
  while (any(few < n)) {
    const Real rank = floor(Real(0.5) * n) + Real(1);
    const Real median = draw_beta(rank, n + Real(1) - rank, source);
    const Real under = indicator<Real>(few < n && median < p);
    const Real over = indicator<Real>(few < n) - under;
    count += under * rank;
    n = where(over, rank - Real(1), n - under * rank);
    p = where(over, p / median, where(under, (p - median) / (Real(1) - median), p));
  }
  for (; any(Real(0) < n); n -= Real(1)) {
    count += less(source.uniform(), p) * less(Real(0), n);
  }
  return count;
}

/// Counts the arrivals of a unit process before `rate`. The time of arrival m is a gamma, and if
/// that is too late, the m - 1 before it are uniform. A short time is left to inversion.
template <class Real, class Source>
KILOCHAIN_FN Real draw_poisson(Real rate, Source& source) {
  const Real brief(32);
  Real count(0);
  Real earlier(0);
  Real share(0);
  while (any(brief < rate)) {
    const Real m = fast_max(floor(rate - Real(2) * sqrt(rate)), Real(1));
    const Real time = select(brief < rate, exp(draw_log_gamma(m, source)), Real(0));
    const auto overshoots = brief < rate && rate <= time;
    count += select(brief < rate && time < rate, m, Real(0));
    earlier = select(overshoots, m - Real(1), earlier);
    share = select(overshoots, rate / time, share);
    rate = select(overshoots, Real(0), rate - time);
  }
  Real left = source.uniform();
  Real chance = exp(-rate);
  for (int k = 1; any(chance < left && Real(0) < chance); ++k) {
    count += less(chance, left) * less(Real(0), chance);
    left -= chance;
    chance *= rate / Real(k);
  }
  return count + draw_binomial(earlier, share, source);
}

/// The arguments are in the language's order, and within their ranges.
template <class Real, class Source>
KILOCHAIN_FN Real draw(Law law, Real a, Real b, Real c, Source& source) {
  switch (law) {
    case Law::normal: return a + b * source.normal();
    case Law::cauchy: return a + b * tan(Real(pi) * (source.uniform() - Real(0.5)));
    case Law::student_t: {
      const Real half = Real(0.5) * a;
      const Real stretch = sqrt(half) * exp(Real(-0.5) * draw_log_gamma(half, source));
      return b + c * stretch * source.normal();
    }
    case Law::laplace: {
      const Real first = source.uniform();
      return a + b * log(first / source.uniform());
    }
    case Law::lognormal: return exp(a + b * source.normal());
    case Law::half_normal: return a * fabs(source.normal());
    case Law::half_cauchy: return a * tan(Real(pi / 2) * source.uniform());
    case Law::exponential: return -log(source.uniform()) / a;
    case Law::rayleigh: return a * sqrt(Real(-2) * log(source.uniform()));
    case Law::gamma: return exp(draw_log_gamma(a, source)) / b;
    case Law::inverse_gamma: return b * exp(-draw_log_gamma(a, source));
    case Law::beta: return draw_beta(a, b, source);
    case Law::uniform: return a + (b - a) * source.uniform();
    case Law::log_uniform: return exp(log(a) + (log(b) - log(a)) * source.uniform());
    case Law::bernoulli: return less(source.uniform(), a);
    case Law::binomial: return draw_binomial(a, b, source);
    case Law::poisson: break;
  }
  return draw_poisson(a, source);
}

}  // namespace kilochain::kernels
