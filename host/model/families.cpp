#include "host/model/families.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kilochain::model {
namespace {

using Arguments = std::span<const Expr>;
using kernels::Law;
using Numbers = std::span<const double>;
using std::numbers::pi;

/// factor * (x - location) / scale. For a column under one location and scale this is one fused
/// multiply-add per row, on data brought to order one so that float32 suits any origin and units.
Expr standardise(Expr x, Expr location, Expr scale, double factor = 1) {
  if (x->domain != per_row || x->varies || location->domain != whole || scale->domain != whole) {
    return (x - location) * (factor / scale);
  }
  const Expr centre = x.graph->make(Op::column_centre, {x});
  const Expr spread = x.graph->make(Op::column_spread, {x - centre});
  const Expr slope = factor / scale;
  return (x - centre) / spread * (spread * slope) + (centre - location) * slope;
}

LogDensity normal(Expr x, Expr mean, Expr sd, double unit) {
  return {-log(sd) - 0.5 * std::log(2 * pi),
          -square(standardise(x, mean, sd, std::sqrt(unit / 2)))};
}

LogDensity cauchy(Expr x, Expr location, Expr scale, double unit) {
  return {-log(scale) - std::log(pi), -unit * log(1 + square(standardise(x, location, scale)))};
}

LogDensity doubled(const LogDensity& symmetric) {
  return {symmetric.normaliser + std::numbers::ln2, symmetric.shape};
}

LogDensity student_t(Expr x, Arguments a, double unit) {
  const Expr dof = a[0];
  const Expr z = standardise(x, a[1], a[2] * sqrt(dof));
  return {lgamma(0.5 * (dof + 1)) - lgamma(0.5 * dof) - 0.5 * log(pi * dof) - log(a[2]),
          -0.5 * unit * (dof + 1) * log1p(square(z))};
}

LogDensity lognormal(Expr x, Arguments a, double unit) {
  const LogDensity of_log = normal(log(x), a[0], a[1], unit);
  return {of_log.normaliser - log(x), of_log.shape};
}

LogDensity beta(Expr x, Arguments a, double unit) {
  return {lgamma(a[0] + a[1]) - lgamma(a[0]) - lgamma(a[1]),
          guarded_multiply(unit * (a[0] - 1), log(x)) +
              guarded_multiply(unit * (a[1] - 1), log(1 - x))};
}

/// x log p + (n - x) log(1 - p). Where p = logistic(t) that is x t - n log(1 + e^t), and the last
/// term is a mixture of two, which the row loop adds up without a logarithm.
Expr successes(Expr x, Expr n, Expr p) {
  if (p->op != Op::logistic || p->domain != per_row) {
    return guarded_multiply(x, log(p)) + guarded_multiply(n - x, log(1 - p));
  }
  const Expr t = p.input(0);
  const Expr bits = p.graph->make(Op::mixture, {t.constant(0), std::numbers::log2e * t});
  return x * t - n * std::numbers::ln2 * bits;
}

/// Whether the arguments on which a draw loops or branches are within their ranges.
bool can_draw(Law law, Numbers a) {
  const auto is_chance = [](double p) { return p >= 0 && p <= 1; };
  switch (law) {
    case Law::student_t:
    case Law::gamma:
    case Law::inverse_gamma: return a[0] > 0;
    case Law::beta: return a[0] > 0 && a[1] > 0;
    case Law::bernoulli: return is_chance(a[0]);
    case Law::binomial: return a[0] >= 0 && std::isfinite(a[0]) && is_chance(a[1]);
    case Law::poisson: return a[0] >= 0 && std::isfinite(a[0]);
    default: return true;
  }
}

std::vector<Family> location_scale_families() {
  const Argument location{"location", Range::real};
  const Argument scale{"scale", Range::positive};
  return {
      {.name = "normal",
       .arguments = {{"mean", Range::real}, {"sd", Range::positive}},
       .support = Range::real,
       .log_density = [](Expr x, Arguments a, double unit) { return normal(x, a[0], a[1], unit); },
       .law = Law::normal,
       .location = 0,
       .scale = 1},
      {.name = "cauchy",
       .arguments = {location, scale},
       .support = Range::real,
       .log_density = [](Expr x, Arguments a, double unit) { return cauchy(x, a[0], a[1], unit); },
       .law = Law::cauchy,
       .location = 0,
       .scale = 1,
       .weighted_density =
           [](Expr x, Arguments a, Expr weight) {
             return weight / (pi * a[1]) *
                    reciprocal_above_one(1 + square(standardise(x, a[0], a[1])));
           }},
      {.name = "student_t",
       .arguments = {{"dof", Range::positive}, location, scale},
       .support = Range::real,
       .log_density = student_t,
       .law = Law::student_t,
       .location = 1,
       .scale = 2},
      {.name = "laplace",
       .arguments = {location, scale},
       .support = Range::real,
       .log_density = [](Expr x, Arguments a, double unit) -> LogDensity {
         return {-log(a[1]) - std::numbers::ln2, -fabs(standardise(x, a[0], a[1], unit))};
       },
       .law = Law::laplace,
       .location = 0,
       .scale = 1},
      {.name = "lognormal",
       .arguments = {{"mean_of_log", Range::real}, {"sd_of_log", Range::positive}},
       .support = Range::positive,
       .log_density = lognormal,
       .law = Law::lognormal,
       .location = 0,
       .scale = 1,
       .of_logarithm = true},
  };
}

std::vector<Family> positive_families() {
  const Argument scale{"scale", Range::positive};
  const Argument rate{"rate", Range::positive};
  const Argument shape{"shape", Range::positive};
  return {
      {"half_normal",
       {{"sd", Range::positive}},
       Range::not_negative,
       [](Expr x, Arguments a, double unit) {
         return doubled(normal(x, x.constant(0), a[0], unit));
       },
       Law::half_normal},
      {"half_cauchy",
       {scale},
       Range::not_negative,
       [](Expr x, Arguments a, double unit) {
         return doubled(cauchy(x, x.constant(0), a[0], unit));
       },
       Law::half_cauchy},
      {"exponential",
       {rate},
       Range::not_negative,
       [](Expr x, Arguments a, double unit) -> LogDensity { return {log(a[0]), -unit * a[0] * x}; },
       Law::exponential},
      {"rayleigh",
       {scale},
       Range::positive,
       [](Expr x, Arguments a, double unit) -> LogDensity {
         return {log(x) - 2 * log(a[0]), -square(x * (std::sqrt(unit / 2) / a[0]))};
       },
       Law::rayleigh},
      {"gamma",
       {shape, rate},
       Range::positive,
       [](Expr x, Arguments a, double unit) -> LogDensity {
         return {a[0] * log(a[1]) - lgamma(a[0]), unit * (a[0] - 1) * log(x) - unit * a[1] * x};
       },
       Law::gamma},
      {"inverse_gamma",
       {shape, scale},
       Range::positive,
       [](Expr x, Arguments a, double unit) -> LogDensity {
         return {a[0] * log(a[1]) - lgamma(a[0]),
                 -unit * (a[0] + 1) * log(x) - unit * a[1] * (1 / x)};
       },
       Law::inverse_gamma},
  };
}

std::vector<Family> bounded_families() {
  const Argument high{"high", Range::above_first};
  return {
      {"beta", {{"a", Range::positive}, {"b", Range::positive}}, Range::open_unit, beta, Law::beta},
      {"uniform",
       {{"low", Range::real}, high},
       Range::between,
       [](Expr x, Arguments a, double) -> LogDensity { return {-log(a[1] - a[0]), x.constant(0)}; },
       Law::uniform},
      {"log_uniform",
       {{"low", Range::positive}, high},
       Range::log_between,
       [](Expr x, Arguments a, double unit) -> LogDensity {
         return {-log(log(a[1]) - log(a[0])), -unit * log(x)};
       },
       Law::log_uniform},
  };
}

std::vector<Family> discrete_families() {
  const Argument p{"p", Range::probability};
  return {
      {"bernoulli",
       {p},
       Range::binary,
       [](Expr x, Arguments a, double unit) -> LogDensity {
         return {x.constant(0), unit * successes(x, x.constant(1), a[0])};
       },
       Law::bernoulli},
      {"binomial",
       {{"n", Range::count}, p},
       Range::count_to_first,
       [](Expr x, Arguments a, double unit) -> LogDensity {
         return {lgamma(a[0] + 1) - lgamma(x + 1) - lgamma(a[0] - x + 1),
                 unit * successes(x, a[0], a[1])};
       },
       Law::binomial},
      {"poisson",
       {{"rate", Range::not_negative}},
       Range::count,
       [](Expr x, Arguments a, double unit) -> LogDensity {
         return {-lgamma(x + 1), unit * (guarded_multiply(x, log(a[0])) - a[0])};
       },
       Law::poisson},
  };
}

}  // namespace

const std::vector<Family>& families() {
  static const std::vector<Family> all = [] {
    std::vector<Family> joined;
    for (const auto& kind : {location_scale_families(), positive_families(), bounded_families(),
                             discrete_families()}) {
      joined.insert(joined.end(), kind.begin(), kind.end());
    }
    return joined;
  }();
  return all;
}

const Family* find_family(std::string_view name) {
  const auto found = std::ranges::find(families(), name, &Family::name);
  return found == families().end() ? nullptr : &*found;
}

Expr lies_in(Range range, Expr value, std::span<const Expr> arguments) {
  const auto is_count = [&] { return less_equal(0, value) * equal(value, floor(value)); };
  switch (range) {
    case Range::real: return value.constant(1);
    case Range::positive: return less(0, value);
    case Range::not_negative: return less_equal(0, value);
    case Range::probability: return less_equal(0, value) * less_equal(value, 1);
    case Range::open_unit: return less(0, value) * less(value, 1);
    case Range::between:
    case Range::log_between:
      return less_equal(arguments[0], value) * less_equal(value, arguments[1]);
    case Range::above_first: return less(arguments[0], value);
    case Range::count: return is_count();
    case Range::binary: return is_count() * less_equal(value, 1);
    case Range::count_to_first: return is_count() * less_equal(value, arguments[0]);
  }
  return value.constant(0);
}

std::string_view describe(Range range) {
  switch (range) {
    case Range::real: return "a number";
    case Range::positive: return "positive";
    case Range::not_negative: return "zero or more";
    case Range::probability: return "from 0 to 1";
    case Range::open_unit: return "strictly between 0 and 1";
    case Range::between:
    case Range::log_between: return "from low to high";
    case Range::above_first: return "greater than low";
    case Range::count: return "a whole number, zero or more";
    case Range::binary: return "0 or 1";
    case Range::count_to_first: return "a whole number from 0 to n";
  }
  return "";
}

double Family::draw(Numbers numbers, RandomEngine& random) const {
  if (own_draw != nullptr) return own_draw(numbers, random);
  if (!can_draw(law, numbers)) return std::nan("");
  const auto number = [&](std::size_t i) { return i < arguments.size() ? numbers[i] : 0; };
  return kernels::draw(law, number(0), number(1), number(2), random);
}

double draw_log_gamma(double shape, RandomEngine& random) {
  return shape > 0 ? kernels::draw_log_gamma(shape, random) : std::nan("");
}

}  // namespace kilochain::model
