#include "host/model/parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "host/model/effects.hpp"
#include "host/model/integral.hpp"
#include "host/model/tails.hpp"
#include "kernels/integral.hpp"

namespace kilochain::model {
namespace {

using kernels::Law;

/// A side with no error gets this share of the other's, which leaves it as good as empty.
constexpr double least_side = 1e-6;
/// That of a range 1,400 sd from a normal's mean. Further out, the rounding errors of the density
/// and of its normaliser would outweigh their ratio, and make peaks for the search to find.
constexpr double least_log_survival = -1e6;

ErrorBars error_bars(const Effect& effect) {
  const Expr minus = fabs(effect.arguments[0]);
  const Expr plus = fabs(effect.arguments[1]);
  const Expr present = less(0, minus + plus);
  const auto side = [&](Expr own) {
    return where(present, minus == plus ? own : maximum(own, least_side * (minus + plus)),
                 own.constant(1));
  };
  return {side(minus), side(plus), present};
}

/// A stretch on which a density is e^height times a normal density, or times e^(slope (t -
/// origin)).
struct Stretch {
  Interval range;
  Expr height;
  Expr origin;
  std::optional<Expr> sd;
  Expr slope{};
};

/// None unless errors blur the family in closed form.
std::vector<Stretch> stretches_of(const Family& family, const std::vector<Expr>& a) {
  const Interval all = support_of(family, a);
  const Expr zero = a[0].constant(0);
  switch (family.law) {
    case Law::normal: return {{all, zero, a[0], a[1]}};
    case Law::half_normal: return {{all, zero.constant(std::numbers::ln2), zero, a[0]}};
    case Law::exponential: return {{all, log(a[0]), zero, {}, -a[0]}};
    case Law::uniform: return {{all, -log(a[1] - a[0]), zero, {}, zero}};
    case Law::laplace:
      return {{{all.low, a[0]}, -log(2 * a[1]), a[0], {}, 1 / a[1]},
              {{a[0], all.high}, -log(2 * a[1]), a[0], {}, -1 / a[1]}};
    default: return {};
  }
}

/// The stretch times a normal error about x is a multiple of a normal density in t - x. This is the
/// log of its integral over those `offsets`.
Expr blurred_stretch(const Stretch& stretch, Expr x, Expr error, const Interval& offsets) {
  const Family& normal = *find_family("normal");
  const Expr gap = x - stretch.origin;
  if (!stretch.sd) {
    const Expr shift = stretch.slope * square(error);
    return stretch.height + stretch.slope * (gap + 0.5 * shift) +
           log_mass(normal, std::array{shift, error}, offsets);
  }
  const Expr variance = square(*stretch.sd) + square(error);
  const Expr precision = 1 / variance;
  const std::array within{-gap * square(error) * precision, *stretch.sd * error * sqrt(precision)};
  return stretch.height - 0.5 * std::log(2 * std::numbers::pi) -
         0.5 * (log(variance) + square(gap) * precision) + log_mass(normal, within, offsets);
}

std::vector<Expr> closed_terms(const std::vector<Stretch>& stretches, const Interval& range,
                               const ErrorBars& errors, Expr x) {
  const auto offset = [&](Expr end) { return is_open(end) ? end : end - x; };
  const Interval all = Interval::everything(*x.graph);
  std::vector<Expr> terms;
  for (const Stretch& stretch : stretches) {
    const Interval own = stretch.range.within(range);
    const Interval offsets{offset(own.low), offset(own.high)};
    if (errors.minus == errors.plus) {
      terms.push_back(blurred_stretch(stretch, x, errors.plus, offsets));
      continue;
    }
    const auto add_side = [&](Expr error, const Interval& side) {
      terms.push_back(log(2 * error / (errors.minus + errors.plus)) +
                      blurred_stretch(stretch, x, error, offsets.within(side)));
    };
    add_side(errors.minus, {all.low, x.constant(0)});
    add_side(errors.plus, {x.constant(0), all.high});
  }
  return terms;
}

Expr called_on(Part part, const std::function<Expr(const Part&)>& function) {
  return called(part.arguments, [&](const std::vector<Expr>& arguments) {
    part.arguments = arguments;
    return function(part);
  });
}

Population population_of(const Part& part) {
  return {outline_of(*part.family, part.arguments),
          part.family->law == Law::normal || part.family->law == Law::lognormal,
          support_of(*part.family, part.arguments).within(part.of_true.range),
          part.of_true.chance()};
}

/// The observed values that a selected part must cover: all, if it is the same for every row.
Interval values_seen(const Part& part, const Sieve& sieve) {
  const Expr observed = sieve.selections[0].arguments[1];
  Graph& graph = *observed.graph;
  std::vector<Expr> read = part.arguments;
  read.insert(read.end(), {sieve.range.low, sieve.range.high, sieve.chance()(new_variable(graph))});
  if (part.errors && &sieve == &part.of_measured) read.push_back(part.errors->present);
  if (observed->domain == whole ||
      std::ranges::any_of(read, [](Expr x) { return x->domain != whole; }))
    return {observed, observed};
  return {graph.make(Op::column_min, {observed}), graph.make(Op::column_max, {observed})};
}

Expr log_true_survival(const Part& part) {
  if (part.of_true.selections.empty())
    return log_mass(*part.family, part.arguments, part.of_true.range);
  const Population all = population_of(part);
  return log_selected_mass(all.outline, all.outline.log_density, all.range, all.chance,
                           values_seen(part, part.of_true));
}

/// Those whose true value is in the range, plus those that errors carry in, less those carried out.
Expr log_measured_mass(const Part& part) {
  const Interval& range = part.of_measured.range;
  const ErrorBars& errors = *part.errors;
  if (part.stays_normal()) {
    const Expr sd = sqrt(square(part.arguments[1]) + square(errors.plus));
    return log_mass(*part.family, std::array{part.arguments[0], sd}, range);
  }
  const Expr inside = log_true_survival(part.exact());
  std::vector<Expr> levels{inside};
  std::vector<Expr> signs{inside.constant(1)};
  for (const auto& [bound, inwards] : {std::pair(range.low, -1), std::pair(range.high, 1)}) {
    if (is_open(bound)) continue;
    for (const Crossing& crossing : crossings(population_of(part), errors, bound, inside)) {
      levels.push_back(crossing.log_chance);
      signs.push_back(where(crossing.downwards, bound.constant(inwards), bound.constant(-inwards)));
    }
  }
  const Expr peak = detach(reduce(Op::maximum, levels));
  for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = signs[i] * exp(levels[i] - peak);
  const Expr total = reduce(Op::add, levels);
  return where(less(0, total) * less(range.low, range.high), peak + log(total),
               total.constant(kernels::log_zero));
}

/// Roughly that of the measured values, in their own units.
Outline blurred_outline(const Part& part) {
  const Population truth = population_of(part);
  const Outline& own = truth.outline;
  const Expr error = maximum(part.errors->minus, part.errors->plus);
  const Expr top = own.ruler.coordinates(truth.range).clamp(own.peak);
  const Expr peak = own.ruler.value(top);
  const Expr width = sqrt(square(own.width * own.ruler.stretch(top)) + square(error));
  const auto reach = [=](Expr drop) {
    const Expr capped = minimum(drop, 22);
    const Interval bulk = own.reach(capped);
    const Expr blur = error * sqrt(2 * capped);
    const Expr normal = width * sqrt(2 * drop);
    return Interval{minimum(truth.range.clamp(own.ruler.value(bulk.low)) - blur, peak - normal),
                    maximum(truth.range.clamp(own.ruler.value(bulk.high)) + blur, peak + normal)};
  };
  return {{Ruler::Kind::linear},
          peak,
          width,
          [=](Expr x) { return -0.5 * square((x - peak) / width); },
          reach};
}

/// A cell may hold a row's weight at zero, and the logarithm's slope there must not reach the sums.
Expr log_of_weight(Expr weight) {
  if (weight->domain == whole || weight->op == Op::logistic) return log(weight);
  return where(weight, log(weight), log(weight.constant(0)));
}

Expr log_total_survival(const std::vector<Part>& parts) {
  std::vector<Expr> terms;
  terms.reserve(parts.size());
  for (const Part& part : parts) terms.push_back(part.log_weight + part.log_survival());
  return log_sum(terms);
}

void apply_effect(const Effect& effect, Part& part) {
  if (effect.kind == Effect::Kind::measured) {
    part.errors = error_bars(effect);
    if (part.stays_normal()) part.errors->minus = part.errors->plus = fabs(effect.arguments[0]);
  } else if (effect.kind == Effect::Kind::truncated) {
    part = part.within({effect.arguments[0], effect.arguments[1]});
  } else {
    (part.errors ? part.of_measured : part.of_true).selections.push_back(effect);
  }
}

}  // namespace

Chance Sieve::chance() const {
  if (selections.empty()) return {};
  return [all = selections](Expr value) {
    Expr product = value.constant(1);
    for (const Effect& selection : all) product = product * chance_at(selection, value);
    return product;
  };
}

bool Part::stays_normal() const {
  return family->law == Law::normal && errors && errors->minus == errors->plus &&
         of_true.passes_all();
}

Part Part::exact() const {
  Part part = *this;
  part.errors.reset();
  part.of_true.range = of_true.range.within(of_measured.range);
  std::ranges::copy(of_measured.selections, std::back_inserter(part.of_true.selections));
  part.of_measured = {Interval::everything(*log_weight.graph)};
  return part;
}

Part Part::within(const Interval& range) const {
  Part part = *this;
  Interval& last = (errors ? part.of_measured : part.of_true).range;
  last = last.within(range);
  return part;
}

std::vector<Expr> Part::blurred_terms(Expr x) const {
  const std::vector<Stretch> stretches = stretches_of(*family, arguments);
  if (!stretches.empty() && of_true.selections.empty()) {
    return closed_terms(stretches, of_true.range, errors.value(), x);
  }
  return {called_on(*this, [&](const Part& part) {
    return log_sum(blurred_density_terms(population_of(part), errors.value(), x));
  })};
}

Expr Part::log_survival() const {
  if (!errors || of_measured.passes_all()) return log_true_survival(*this);
  if (of_measured.selections.empty())
    return stays_normal() ? log_measured_mass(*this) : called_on(*this, log_measured_mass);
  const Interval& range = of_measured.range;
  // An empty range spares each row the integral that it does not need.
  const auto only_where = [&](Expr test) {
    return Interval{range.low, where(test, range.high, range.low)};
  };
  const Expr blurred = log_selected_mass(
      blurred_outline(*this), [&](Expr x) { return log_sum(blurred_terms(x)); },
      only_where(errors->present), of_measured.chance(), values_seen(*this, of_measured));
  return where(errors->present, blurred,
               log_true_survival(exact().within(only_where(1 - errors->present))));
}

Parts parts_of(const Distribution& distribution) {
  Graph& graph = *distribution.expressions().at(0).graph;
  Parts result{{}, graph.literal(0)};
  if (distribution.family != nullptr) {
    const Sieve none{Interval::everything(graph)};
    result.parts.push_back(
        {distribution.family, distribution.arguments, graph.literal(0), 0, none, {}, none});
  }
  for (std::size_t k = 0; k < distribution.components.size(); ++k) {
    Parts inner = parts_of(distribution.components[k]);
    for (Part& part : inner.parts) {
      part.log_weight =
          log_of_weight(distribution.weights[k]) + inner.log_normaliser + part.log_weight;
      part.component = k;
      result.parts.push_back(std::move(part));
    }
  }
  for (const Effect& effect : distribution.effects) {
    for (Part& part : result.parts) apply_effect(effect, part);
  }
  const auto sieves = [](const Effect& effect) { return effect.kind != Effect::Kind::measured; };
  if (std::ranges::any_of(distribution.effects, sieves)) {
    const Expr total = log_total_survival(result.parts);
    result.log_normaliser =
        where(less(least_log_survival, total), -total,
              where(less(kernels::log_zero / 2, total), total.constant(-least_log_survival),
                    total.constant(-KILOCHAIN_INFINITY)));
  }
  return result;
}

Interval extent_of(const Distribution& distribution) {
  std::vector<Expr> lows;
  std::vector<Expr> highs;
  for (const Distribution& component : distribution.components) {
    const Interval own = extent_of(component);
    lows.push_back(own.low);
    highs.push_back(own.high);
  }
  Interval extent = distribution.family != nullptr
                        ? support_of(*distribution.family, distribution.arguments)
                        : Interval{reduce(Op::minimum, lows), reduce(Op::maximum, highs)};
  for (const Effect& effect : distribution.effects) {
    if (effect.kind != Effect::Kind::truncated) continue;
    extent = extent.within({effect.arguments[0], effect.arguments[1]});
  }
  return extent;
}

Expr log_cumulative(const Distribution& distribution, Expr x) {
  Parts all = parts_of(distribution);
  for (Part& part : all.parts) part = part.within({Interval::everything(*x.graph).low, x});
  return log_total_survival(all.parts) + all.log_normaliser;
}

}  // namespace kilochain::model
