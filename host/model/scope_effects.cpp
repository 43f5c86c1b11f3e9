// The part of Scope that reads measured, truncate, selected and censor.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/model/effects.hpp"
#include "host/model/scope.hpp"

namespace kilochain::model {
namespace {

void check_form(const Specification& model, const syntax::Expression& call) {
  const std::size_t count = call.operands.size();
  const auto expect = [&](const char* name, bool fits, const char* form) {
    if (call.text == name && !fits) throw model.error(call.span, fmt::format("write {}", form));
  };
  expect("measured", count == 2 || count == 3, "measured(d, error) or measured(d, minus, plus)");
  expect("truncate", count == 3, "truncate(d, low, high), with -inf or inf for an open end");
  expect("selected", count == 2, "selected(d, probability)");
  expect("censor", count == 2, "censor(d, flag)");
}

}  // namespace

Value Scope::bound(const syntax::Expression& expression, double open) {
  const bool before = std::exchange(allows_infinity_, true);
  Value ends = value(expression);
  allows_infinity_ = before;
  // A table's `inf` is read as a blank.
  for (Expr& end : ends.items) end = where(is_missing(end), end.constant(open), end);
  return ends;
}

std::vector<Distribution> Scope::with_effect(const syntax::Expression& call) {
  check_form(model_, call);
  const bool truncates = call.text == "truncate";
  if (!observed_ && !(truncates && !declared_.empty())) {
    throw model_.error(call.span, fmt::format("{} can only be {}", call.text,
                                              truncates ? "part of a model" : "observed"));
  }
  if (call.text == "selected" && observed_->is_vector) {
    throw model_.error(call.span, "selected needs a single observed value, not a vector");
  }
  const std::vector<Distribution> inner = distributions(call.operands[0]);
  std::vector<Value> operands{{std::vector(inner.size(), graph_.literal(0))}};
  for (std::size_t i = 1; i < call.operands.size(); ++i) {
    operands.push_back(truncates ? bound(call.operands[i], (i == 1 ? -1 : 1) * KILOCHAIN_INFINITY)
                                 : value(call.operands[i]));
  }
  graph_.set_span(call.span);
  std::vector<Distribution> result;
  for (const std::vector<Expr>& items : broadcast(model_, call, operands)) {
    Distribution& own = result.emplace_back(inner[inner.size() == 1 ? 0 : result.size()]);
    if (call.text == "censor") {
      add_limit(model_, own, items[1], call.span);
    } else if (call.text == "selected") {
      add_effect(model_, own, {Effect::Kind::selected, {items[1], observed_->items[0]}, call.span});
    } else {
      const auto kind = truncates ? Effect::Kind::truncated : Effect::Kind::measured;
      add_effect(model_, own, {kind, {items[1], items.back()}, call.span});
    }
  }
  return result;
}

}  // namespace kilochain::model
