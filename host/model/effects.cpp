#include "host/model/effects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "host/model/integral.hpp"

namespace kilochain::model {
namespace {

/// The input of `node` for which it equals y, if only that input comes from the row.
std::optional<std::pair<Expr, Expr>> undo(Expr node, Expr y) {
  const auto by_row = [&](int id) { return (*node.graph)[id].domain != whole; };
  if (std::ranges::count_if(node->inputs, by_row) != 1) return std::nullopt;
  const bool first = by_row(node->inputs[0]);
  const Expr own = node.input(first ? 0 : 1);
  const Expr other = node.input(first ? node->inputs.size() - 1 : 0);
  switch (node->op) {
    case Op::add: return {{own, y - other}};
    case Op::subtract: return {{own, first ? y + other : other - y}};
    case Op::multiply: return {{own, y * (1 / other)}};
    case Op::divide: return {{own, first ? y * other : other / y}};
    case Op::negate: return {{own, -y}};
    case Op::exp: return {{own, log(y)}};
    case Op::log: return {{own, exp(y)}};
    case Op::log1p: return {{own, expm1(y)}};
    case Op::sqrt: return {{own, square(y)}};
    default: return std::nullopt;
  }
}

/// The selection's expression with x for the observed value, and for what that is made from.
Expr with_value(const Effect& selection, Expr x) {
  std::map<int, Expr> known;
  for (std::optional link = std::pair(selection.arguments[1], x); link;
       link = undo(link->first, link->second)) {
    known[link->first.id] = link->second;
  }
  return x.graph->substitute(selection.arguments[0], [&](Expr node) -> std::optional<Expr> {
    if (const auto found = known.find(node.id); found != known.end()) return found->second;
    return node->domain != per_row ? std::optional(node) : std::nullopt;
  });
}

void check_selection(const Specification& model, const Effect& selection) {
  const Expr probe = with_value(selection, new_variable(*model.graph));
  const std::vector<int> own = cells_read(selection.arguments[1]);
  const std::vector<int> left = cells_read(probe);
  const bool reads_column = own.size() == 1 && std::ranges::count(left, own[0]) > 0;
  if (probe == selection.arguments[0] && !reads_column) {
    throw model.error(selection.span,
                      "this probability does not depend on the observed value, so it would cancel; "
                      "write it in terms of the observed column");
  }
  if (reads_column) {
    throw model.error(selection.span,
                      "the column cannot be recovered from what is observed; name the observed "
                      "expression with '=', and write the probability in terms of that name");
  }
}

void clear_errors(Distribution& distribution, Expr flag) {
  for (Distribution& component : distribution.components) clear_errors(component, flag);
  for (Effect& effect : distribution.effects) {
    if (effect.kind != Effect::Kind::measured) continue;
    for (Expr& error : effect.arguments) error = where(flag, flag.constant(0), error);
  }
}

}  // namespace

const std::vector<std::string>& effect_names() {
  static const std::vector<std::string> names{"measured", "truncate", "selected", "censor"};
  return names;
}

void add_effect(const Specification& model, Distribution& distribution, Effect effect) {
  const auto counts = [](const Distribution& part) {
    return part.family != nullptr && is_discrete(part.family->support);
  };
  if (effect.kind != Effect::Kind::truncated && distribution.any(counts)) {
    throw model.error(effect.span, "this needs a continuous distribution");
  }
  if (distribution.any([](const Distribution& part) { return part.circular; })) {
    throw model.error(effect.span, "an angle has no ends; for a part of the circle, use uniform");
  }
  if (effect.kind == Effect::Kind::measured && distribution.has(Effect::Kind::measured)) {
    throw model.error(effect.span,
                      "this distribution already has errors; combine two as hypot(a, b)");
  }
  if (effect.kind == Effect::Kind::selected) check_selection(model, effect);
  distribution.effects.push_back(std::move(effect));
}

void add_limit(const Specification& model, Distribution& distribution, Expr flag,
               syntax::Span span) {
  if (flag->varies) throw model.error(span, "the flag of censor cannot depend on a parameter");
  if (distribution.limit) throw model.error(span, "this distribution is already censored");
  distribution.limit = flag;
}

void gather_limits(const Specification& model, Distribution& mixture) {
  mixture.limit = mixture.components[0].limit;
  for (Distribution& component : mixture.components) {
    if (std::exchange(component.limit, std::nullopt) == mixture.limit) continue;
    throw model.error(mixture.span,
                      "a row is a limit for all components or for none; write "
                      "censor(mixture(...), flag)");
  }
}

void drop_errors_of_limits(Distribution& distribution) {
  if (distribution.limit) clear_errors(distribution, *distribution.limit);
}

Expr chance_at(const Effect& selection, Expr x) {
  const Expr chance =
      x == selection.arguments[1] ? selection.arguments[0] : with_value(selection, x);
  if (chance->op == Op::logistic) return chance;
  // An expression that has no value, as a logarithm below zero, selects nothing.
  return where(less(0, chance), minimum(chance, 1), chance.constant(0));
}

}  // namespace kilochain::model
