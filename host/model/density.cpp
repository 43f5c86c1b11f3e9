#include "host/model/density.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "host/model/parts.hpp"
#include "host/model/tails.hpp"
#include "kernels/integral.hpp"

namespace kilochain::model {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

/// 0 where the condition holds, and minus infinity elsewhere.
Expr log_indicator(Expr holds) {
  return where(holds, holds.constant(0), holds.constant(-std::numeric_limits<double>::infinity()));
}

/// Adds the terms that are the same for every row first, so that the row loop gets one of them.
Expr sum_of(std::vector<Expr> terms) {
  const auto rest = std::ranges::stable_partition(terms, [](Expr x) { return x->domain == whole; });
  if (rest.empty() || rest.size() == terms.size()) return reduce(Op::add, terms);
  return reduce(Op::add, {terms.begin(), rest.begin()}) +
         reduce(Op::add, {rest.begin(), rest.end()});
}

/// The logs of the weight, and of whether the arguments are in range.
std::vector<Expr> opening_terms(const Part& part, double unit) {
  std::vector<Expr> terms{unit * part.log_weight};
  for (std::size_t i = 0; i < part.arguments.size(); ++i) {
    terms.push_back(
        argument_bounds(part.family->arguments[i].range, part.arguments[i], part.arguments));
  }
  return terms;
}

/// The logs of what a sieve lets through at x.
void add_sieve_terms(const Sieve& sieve, Expr x, double unit, std::vector<Expr>& terms) {
  terms.push_back(log_indicator(sieve.range.holds(x)));
  if (const Chance chance = sieve.chance()) terms.push_back(unit * log(chance(x)));
}

/// unit * log(weight * density), for a part with no errors.
Expr exact_level(const Part& part, Expr x, double unit, bool known_inside) {
  const Family& family = *part.family;
  std::vector<Expr> terms = opening_terms(part, unit);
  add_sieve_terms(part.of_true, x, unit, terms);
  if (!known_inside) {
    const Expr inside = lies_in(family.support, x, part.arguments);
    terms.push_back(log_indicator(inside));
    x = where(inside, x, x.constant(is_discrete(family.support) ? 0 : 0.5));
  }
  const LogDensity density = family.log_density(x, part.arguments, unit);
  terms.push_back(unit * density.normaliser);
  terms.push_back(density.shape);
  return sum_of(terms);
}

/// The same for any part, as several levels whose powers add up to it.
std::vector<Expr> measured_levels(const Part& part, Expr x, double unit, bool known_inside) {
  if (!part.errors) return {exact_level(part, x, unit, known_inside)};
  std::vector<Expr> terms = opening_terms(part, unit);
  add_sieve_terms(part.of_measured, x, unit, terms);
  std::vector<Expr> levels = part.blurred_terms(x);
  for (Expr& level : levels) level = sum_of(terms) + unit * level;
  if (part.stays_normal()) return levels;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    levels[i] = where(
        part.errors->present, levels[i],
        i == 0 ? exact_level(part.exact(), x, unit, false) : x.constant(unit * kernels::log_zero));
  }
  return levels;
}

/// unit * log(weight * probability) of a true value up to x where the flag is 1, and from x where
/// it is -1.
Expr limit_level(const Part& part, Expr x, Expr flag, double unit) {
  const Part exact = part.exact();
  const Interval all = Interval::everything(*x.graph);
  const bool plain = exact.of_true.passes_all() && has_closed_tails(*part.family);
  // In other rows the range is empty, which spares them any quadrature.
  const Interval beyond{where(less(0, flag), all.low, x), where(less(flag, 0), all.high, x)};
  std::vector<Expr> terms = opening_terms(part, unit);
  terms.push_back(unit * (plain ? log_tail(*part.family, part.arguments, x, less(flag, 0))
                                : exact.within(beyond).log_survival()));
  return sum_of(terms);
}

/// A distribution's density is e^log_normaliser times the sum of its levels' powers.
struct Levels {
  std::vector<Expr> levels;
  std::vector<std::size_t> components;  ///< that each belongs to
  Expr log_normaliser;

  /// A nested mixture gives a level for each of its own components, since as a whole it may have
  /// no density at a row, and then its shares are undefined.
  Levels(const Distribution& distribution, Expr x, double unit, bool known_inside) {
    const Parts all = parts_of(distribution);
    log_normaliser = all.log_normaliser;
    const std::optional<Expr> flag = distribution.limit;
    for (const Part& part : all.parts) {
      std::vector<Expr> own = measured_levels(part, x, unit, known_inside && !flag);
      for (std::size_t i = 0; flag && i < own.size(); ++i) {
        own[i] =
            where(*flag,
                  i == 0 ? limit_level(part, x, *flag, unit) : x.constant(unit * kernels::log_zero),
                  own[i]);
      }
      levels.insert(levels.end(), own.begin(), own.end());
      components.resize(levels.size(), part.component);
    }
  }
};

/// Each component's weight times its density, if all of those are cheaper than their logarithms.
std::vector<Expr> plain_densities(const Distribution& mixture, Expr x) {
  const auto is_cheap = [](const Distribution& component) {
    return component.family != nullptr && component.family->weighted_density != nullptr;
  };
  std::vector<Expr> terms;
  if (mixture.is_surveyed() || !std::ranges::all_of(mixture.components, is_cheap)) return terms;
  for (std::size_t k = 0; k < mixture.components.size(); ++k) {
    const Distribution& component = mixture.components[k];
    terms.push_back(component.family->weighted_density(x, component.arguments, mixture.weights[k]));
  }
  return terms;
}

}  // namespace

Expr argument_bounds(Range range, Expr argument, std::span<const Expr> arguments) {
  const bool assured = (argument->op == Op::logistic && range <= Range::open_unit) ||
                       (argument->op == Op::exp && range <= Range::not_negative);
  const Expr holds = lies_in(range, argument, arguments);
  return assured || !holds->varies ? argument.constant(0) : log_indicator(holds);
}

Expr log_density(const Distribution& distribution, Expr x, bool known_inside) {
  if (const std::vector<Expr> terms = plain_densities(distribution, x); !terms.empty()) {
    std::vector<Expr> logs;
    for (std::size_t k = 0; k < terms.size(); ++k) {
      const Distribution& component = distribution.components[k];
      logs.push_back(argument_bounds(Range::not_negative, distribution.weights[k], {}));
      logs.push_back(
          argument_bounds(Range::positive, component.arguments[component.family->scale], {}));
    }
    logs.push_back(log(reduce(Op::add, terms)));
    return sum_of(logs);
  }
  if (distribution.family != nullptr) {
    const Levels nats(distribution, x, 1, known_inside);
    return nats.log_normaliser + log_sum(nats.levels);
  }
  const Levels bits(distribution, x, log2e, false);
  return bits.log_normaliser + ln2 * x.graph->make(Op::mixture, bits.levels);
}

std::vector<Expr> component_levels(const Distribution& mixture, Expr x) {
  const Levels bits(mixture, x, log2e, false);
  std::vector<std::vector<Expr>> grouped(mixture.components.size());
  for (std::size_t i = 0; i < bits.levels.size(); ++i) {
    grouped[bits.components[i]].push_back(bits.levels[i]);
  }
  std::vector<Expr> levels;
  for (const std::vector<Expr>& own : grouped) {
    levels.push_back(log2e * bits.log_normaliser +
                     (own.size() == 1 ? own[0] : x.graph->make(Op::mixture, own)));
  }
  return levels;
}

std::vector<Expr> component_shares(const Distribution& mixture, Expr x) {
  if (std::vector<Expr> terms = plain_densities(mixture, x); !terms.empty()) {
    const Expr density = reduce(Op::add, terms);
    for (Expr& term : terms) term = term * (1 / density);
    return terms;
  }
  const Levels bits(mixture, x, log2e, false);
  const Expr total = x.graph->make(Op::mixture, bits.levels);
  std::vector<Expr> shares(mixture.components.size(), x.constant(0));
  for (int level = 0; level < std::ssize(bits.levels); ++level) {
    Expr& share = shares[bits.components[level]];
    share = share + x.graph->make(Op::share, {total}, level);
  }
  return shares;
}

}  // namespace kilochain::model
