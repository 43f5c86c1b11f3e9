#include "host/model/tails.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "host/model/quadrature.hpp"
#include "kernels/integral.hpp"

namespace kilochain::model {
namespace {

using kernels::Law;

/// The midpoint rule is good to about 1e-7 on a range that holds this share of a smooth tail.
constexpr double narrow_share = 1e-3;

/// Their distribution functions have no elementary derivative by the shape.
bool needs_quadrature(Law law) {
  return law == Law::student_t || law == Law::gamma || law == Law::inverse_gamma ||
         law == Law::beta;
}

/// A count exceeds k if the (k + 1)th arrival, or uniform, comes before the rate, or p.
Expr count_tail(Law law, std::span<const Expr> a, Expr k, Expr upper) {
  const Interval all = Interval::everything(*k.graph);
  const Expr end = a.back();
  const Interval side{where(upper, all.low, end), where(upper, end, all.high)};
  if (law == Law::poisson) {
    return log_mass(*find_family("gamma"), std::array{k + 1, k.constant(1)}, side);
  }
  const Expr n = law == Law::binomial ? a[0] : k.constant(1);
  return log_mass(*find_family("beta"), std::array{k + 1, n - k}, side);
}

/// For an x inside the support.
Expr tail_inside(Law law, std::span<const Expr> a, Expr x, Expr upper) {
  constexpr double ln2 = std::numbers::ln2;
  const auto mirrored = [&](Expr value) { return (value - a[0]) * (1 / a[1]) * (1 - 2 * upper); };
  const auto of_hazard = [&](Expr h) { return where(upper, -h, log(-expm1(-h))); };
  const auto flat = [&](Expr value, Expr low, Expr high) {
    return log(where(upper, high - value, value - low)) - log(high - low);
  };
  switch (law) {
    case Law::normal: return log_normal_cdf(mirrored(x));
    case Law::lognormal: return log_normal_cdf(mirrored(log(x)));
    case Law::cauchy: return log(atan2(1, -mirrored(x)) * std::numbers::inv_pi);
    case Law::laplace: {
      const Expr z = mirrored(x);
      return where(less(z, 0), z - ln2, log1p(-0.5 * exp(-z)));
    }
    case Law::half_normal:
      return where(upper, ln2 + log_normal_cdf(-x / a[0]), log(erf(x * (std::sqrt(0.5) / a[0]))));
    case Law::half_cauchy:
      return log(atan(where(upper, a[0] / x, x / a[0])) * (2 * std::numbers::inv_pi));
    case Law::exponential: return of_hazard(a[0] * x);
    case Law::rayleigh: return of_hazard(0.5 * square(x / a[0]));
    case Law::uniform: return flat(x, a[0], a[1]);
    case Law::log_uniform: return flat(log(x), log(a[0]), log(a[1]));
    default: return count_tail(law, a, x, upper);
  }
}

/// A value with a fair share of the mass on either side.
Expr middle_of(const Family& family, std::span<const Expr> a) {
  if (is_discrete(family.support)) return family.law == Law::binomial ? a[0] * a[1] - 1 : a[0] - 1;
  const Outline outline = outline_of(family, a);
  return family.support == Range::not_negative ? outline.width : outline.ruler.value(outline.peak);
}

}  // namespace

Expr log_normal_cdf(Expr z) {
  const Expr exponent = -0.5 * square(z);
  const Expr tail = scaled_normal_tail(fabs(z));
  const Expr left = less(z, 0);
  return log(where(left, tail, 1 - tail * exp(exponent))) + where(left, exponent, z.constant(0));
}

bool has_closed_tails(const Family& family) {
  return !needs_quadrature(family.law) && !is_discrete(family.support);
}

Expr log_tail(const Family& family, std::span<const Expr> arguments, Expr x, Expr upper) {
  if (needs_quadrature(family.law)) {
    const Interval all = Interval::everything(*x.graph);
    return log_mass(family, arguments, {where(upper, x, all.low), where(upper, all.high, x)});
  }
  const auto [low, high] = support_of(family, arguments);
  const Expr all = x.constant(0);
  const Expr none = x.constant(kernels::log_zero);
  const Expr before = is_discrete(family.support) ? less(x, low) : less_equal(x, low);
  return where(before, where(upper, all, none),
               where(less_equal(high, x), where(upper, none, all),
                     tail_inside(family.law, arguments, x, upper)));
}

Expr log_mass(const Family& family, std::span<const Expr> arguments, const Interval& range) {
  const Expr zero = range.low.constant(0);
  if (range.is_everything()) return zero;
  if (needs_quadrature(family.law)) {
    return log_mass_by_quadrature(outline_of(family, arguments), range);
  }
  const bool counts = is_discrete(family.support);
  const Expr after = counts ? ceil(range.low) - 1 : range.low;
  const Expr until = counts ? floor(range.high) : range.high;
  if (is_open(after)) return log_tail(family, arguments, until, zero);
  if (is_open(until)) return log_tail(family, arguments, after, zero.constant(1));
  // The difference of the two smaller tails keeps its digits.
  const Expr upper = less(middle_of(family, arguments), after);
  const Expr larger = log_tail(family, arguments, where(upper, after, until), upper);
  const Expr smaller = log_tail(family, arguments, where(upper, until, after), upper);
  const Expr share = -expm1(smaller - larger);
  const Expr none = zero.constant(kernels::log_zero);
  if (counts) return where(less(smaller, larger), larger + log(share), none);
  // Where the tails are nearly equal it does not, and the density is all but flat between them.
  const Outline outline = outline_of(family, arguments);
  const auto [low, high] = outline.ruler.coordinates(range.within(support_of(family, arguments)));
  const Expr narrow = less(share, narrow_share);
  const Expr height = outline.log_density(where(narrow, 0.5 * (low + high), outline.peak));
  const Expr size = where(narrow, high - low, share);
  return where(less(0, size), where(narrow, height, larger) + log(size), none);
}

Expr log_sum(std::vector<Expr> terms) {
  if (terms.size() == 1) return terms[0];
  for (Expr& term : terms) term = std::numbers::log2e * term;
  return std::numbers::ln2 * terms[0].graph->make(Op::mixture, terms);
}

}  // namespace kilochain::model
