#include "host/model/outline.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>

namespace kilochain::model {
namespace {

using kernels::Law;
using Reach = std::function<Interval(Expr)>;

template <class Distance>
Reach either_side(Expr peak, Distance distance) {
  return [=](Expr drop) { return Interval{peak - distance(drop), peak + distance(drop)}; };
}

Reach normal_reach(Expr mean, Expr sd) {
  return either_side(mean, [=](Expr drop) { return sd * sqrt(2 * drop); });
}

Reach exponential_reach(Expr peak, Expr scale) {
  return either_side(peak, [=](Expr drop) { return scale * drop; });
}

/// The mass beyond z falls as (1 + z^2 / dof)^(-dof / 2). The cap keeps z^2 within a float32.
Reach student_reach(Expr dof, Expr peak, Expr scale) {
  return either_side(
      peak, [=](Expr drop) { return scale * sqrt(dof * expm1(minimum(drop * (2 / dof), 64))); });
}

/// The log of a gamma, at d from its peak, has lost shape (e^d - 1 - d). With r = drop / shape that
/// is over `drop` below -(r + sqrt(2 r)), and above the log of 1 plus as much.
Expr gamma_span(Expr drop, Expr shape) {
  const Expr r = drop / shape;
  return r + sqrt(2 * r);
}

/// For a value whose `power` is a gamma.
Reach gamma_reach(Expr shape, Expr peak, double power) {
  return [=](Expr drop) {
    const Expr span = gamma_span(drop, shape);
    const Expr small = peak - span * (1 / power);
    const Expr large = peak + log1p(span) * (1 / power);
    return power > 0 ? Interval{small, large} : Interval{large, small};
  };
}

/// A beta loses at least what a gamma of shape a does in log(p), and one of shape b in log(1 - p).
Reach beta_reach(Expr a, Expr b) {
  return [=](Expr drop) {
    const auto end = [&](Expr shape) {
      const Expr log_p = log(shape / (a + b)) - gamma_span(drop, shape);
      return log_p - log(-expm1(log_p));
    };
    return Interval{end(a), -end(b)};
  };
}

/// Beyond this shape the density's terms cancel to noise, which a search would take for a peak.
constexpr double greatest_shape = 1e7;

/// Minus infinity where a shape that depends on parameters is beyond that, and otherwise 0.
Expr shape_bounds(Law law, std::span<const Expr> arguments) {
  const bool has_one = law == Law::gamma || law == Law::inverse_gamma || law == Law::student_t;
  Expr holds = arguments[0].constant(1);
  for (const Expr shape : arguments.first(law == Law::beta ? 2 : has_one ? 1 : 0)) {
    if (shape->varies) holds = holds * less(shape, greatest_shape);
  }
  return where(holds, holds.constant(0), holds.constant(-KILOCHAIN_INFINITY));
}

/// All but the density.
Outline frame_of(Law law, std::span<const Expr> a) {
  const Ruler linear{Ruler::Kind::linear};
  const Ruler logarithmic{Ruler::Kind::logarithmic};
  const Expr zero = a[0].constant(0);
  const Expr one = a[0].constant(1);
  const auto flat = [](Ruler ruler, Expr low, Expr high) -> Outline {
    return {ruler, 0.5 * (low + high), high - low, {}, [=](Expr) {
              return Interval::everything(*low.graph);
            }};
  };
  const auto of_gamma = [&](Expr shape, Expr peak, double power) -> Outline {
    return {logarithmic,
            peak,
            1 / std::abs(power) / sqrt(shape + 1),
            {},
            gamma_reach(shape, peak, power)};
  };
  switch (law) {
    case Law::normal: return {linear, a[0], a[1], {}, normal_reach(a[0], a[1])};
    case Law::lognormal: return {logarithmic, a[0], a[1], {}, normal_reach(a[0], a[1])};
    case Law::half_normal: return {linear, zero, a[0], {}, normal_reach(zero, a[0])};
    case Law::cauchy: return {linear, a[0], a[1], {}, student_reach(one, a[0], a[1])};
    case Law::half_cauchy: return {linear, zero, a[0], {}, student_reach(one, zero, a[0])};
    case Law::student_t: return {linear, a[1], a[2], {}, student_reach(a[0], a[1], a[2])};
    case Law::laplace: return {linear, a[0], a[1], {}, exponential_reach(a[0], a[1])};
    case Law::exponential: return {linear, zero, 1 / a[0], {}, exponential_reach(zero, 1 / a[0])};
    case Law::rayleigh: return of_gamma(one, log(std::sqrt(2.0) * a[0]), 2);
    case Law::gamma: return of_gamma(a[0], log(a[0] / a[1]), 1);
    case Law::inverse_gamma: return of_gamma(a[0], log(a[1] / a[0]), -1);
    case Law::beta:
      return {{Ruler::Kind::logit},
              log(a[0] / a[1]),
              sqrt(1 / (a[0] + 1) + 1 / (a[1] + 1)),
              {},
              beta_reach(a[0], a[1])};
    case Law::uniform: return flat(linear, a[0], a[1]);
    case Law::log_uniform: return flat(logarithmic, log(a[0]), log(a[1]));
    default: throw std::logic_error("a discrete distribution has no outline");
  }
}

}  // namespace

bool is_open(Expr bound) { return bound->op == Op::literal && std::isinf(bound->value); }

Interval Interval::everything(Graph& graph) {
  const Expr end = graph.literal(std::numeric_limits<double>::infinity());
  return {-end, end};
}

bool Interval::is_everything() const { return is_open(low) && is_open(high); }

Expr Interval::holds(Expr x) const {
  const Expr always = x.constant(1);
  return (is_open(low) ? always : less_equal(low, x)) *
         (is_open(high) ? always : less_equal(x, high));
}

Interval support_of(const Family& family, std::span<const Expr> arguments) {
  const Interval all = Interval::everything(*arguments[0].graph);
  const Expr zero = arguments[0].constant(0);
  switch (family.support) {
    case Range::positive:
    case Range::not_negative:
    case Range::count: return {zero, all.high};
    case Range::open_unit:
    case Range::binary: return {zero, zero.constant(1)};
    case Range::between:
    case Range::log_between: return {arguments[0], arguments[1]};
    case Range::count_to_first: return {zero, arguments[0]};
    default: return all;
  }
}

Expr Ruler::value(Expr u) const {
  return kind == Kind::linear ? u : kind == Kind::logarithmic ? exp(u) : logistic(u);
}

Expr Ruler::stretch(Expr u) const {
  if (kind == Kind::linear) return u.constant(1);
  return kind == Kind::logarithmic ? exp(u) : logistic(u) * logistic(-u);
}

Expr Ruler::coordinate(Expr value) const {
  if (kind == Kind::linear) return value;
  const Expr logarithm = log(maximum(value, 0));
  return kind == Kind::logarithmic ? logarithm : logarithm - log(maximum(1 - value, 0));
}

Outline outline_of(const Family& family, std::span<const Expr> arguments) {
  Outline outline = frame_of(family.law, arguments);
  const Ruler ruler = outline.ruler;
  outline.log_density = [&family, ruler,
                         a = std::vector(arguments.begin(), arguments.end())](Expr u) {
    const Expr bounds = shape_bounds(family.law, a);
    if (ruler.kind == Ruler::Kind::logit) {
      return bounds + lgamma(a[0] + a[1]) - lgamma(a[0]) - lgamma(a[1]) + a[0] * minimum(u, 0) -
             a[1] * maximum(u, 0) - (a[0] + a[1]) * log(1 + exp(-fabs(u)));
    }
    const auto [normaliser, shape] = family.of_logarithm
                                         ? find_family("normal")->log_density(u, a, 1)
                                         : family.log_density(ruler.value(u), a, 1);
    const bool stretched = ruler.kind == Ruler::Kind::logarithmic && !family.of_logarithm;
    return bounds + normaliser + (stretched ? shape + u : shape);
  };
  return outline;
}

}  // namespace kilochain::model
