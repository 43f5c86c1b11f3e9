#include "host/fit/relabel.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace kilochain {
namespace {

using Eigen::Index;
using model::Distribution;
using model::Expr;
using model::Op;

Expr at_mean_row(Expr expression) {
  model::Graph& graph = *expression.graph;
  const auto group_mean = [&](Expr x) {
    return model::sum_over(x->domain, x) / graph.leaf(Op::count, x->domain, model::whole);
  };
  return graph.substitute(expression, [&](Expr x) -> std::optional<Expr> {
    if (x->domain == model::whole) return x;
    if (x->domain != model::per_row) return group_mean(x);
    return x->varies ? std::nullopt : std::optional(graph.make(Op::column_mean, {x}));
  });
}

/// Components that could be mistaken for one another.
struct Lookalikes {
  std::vector<int> components;
  const model::Exchange* exchange = nullptr;
};

std::vector<Lookalikes> lookalikes(const Distribution& mixture,
                                   const std::vector<model::Exchange>& exchanges) {
  std::vector<Lookalikes> sets;
  std::vector<bool> taken(mixture.components.size());
  for (const model::Exchange& exchange : exchanges) {
    sets.push_back({exchange.components, &exchange});
    for (const int component : exchange.components) taken[component] = true;
  }
  std::map<std::pair<std::string_view, std::vector<bool>>, std::vector<int>> by_kind;
  for (int k = 0; k < std::ssize(mixture.components); ++k) {
    std::vector<bool> free;
    for (const Expr argument : mixture.components[k].arguments) free.push_back(argument->varies);
    if (!taken[k] && std::ranges::count(free, true) > 0)
      by_kind[{mixture.components[k].name(), free}].push_back(k);
  }
  for (auto& [kind, components] : by_kind) {
    if (components.size() > 1) sets.push_back({std::move(components)});
  }
  return sets;
}

Features features_of(const Lookalikes& set, const Distribution& mixture, model::Interpreter& drawn,
                     const model::ParameterValues& values, bool first_only) {
  const auto all = component_values(mixture);
  const Distribution& first = mixture.components[set.components[0]];
  std::vector<int> order(all[set.components[0]].size());
  std::iota(order.begin(), order.end(), 0);
  const int lead = first.family != nullptr ? std::max(first.family->location, 0) + 1 : 0;
  std::ranges::rotate(order, order.begin() + lead);

  const Index draws = values[0].rows();
  const Index members = std::ssize(set.components);
  Features features;
  for (const int which : order) {
    const auto value_of = [&](Index member) { return all[set.components[member]][which]; };
    if (value_of(0).expression == value_of(1).expression) continue;
    Eigen::ArrayXXd& feature = features.emplace_back(draws, members);
    for (Index m = 0; m < members; ++m) feature.col(m) = drawn(value_of(m).expression, draws, 1);
    if (value_of(0).positive) feature = feature.max(1e-300).log();
    if (first_only) return features;
  }
  // Regression lines that cross at the mean row differ in their coefficients alone.
  const auto by_row = [](Expr x) { return x->domain != model::whole; };
  if (set.exchange != nullptr && std::ranges::any_of(first.expressions(), by_row)) {
    for (std::size_t slot = 0; slot < set.exchange->unknowns[0].size(); ++slot) {
      Eigen::ArrayXXd& feature = features.emplace_back(draws, members);
      for (Index m = 0; m < members; ++m)
        feature.col(m) = values[set.exchange->unknowns[m][slot]].col(0);
    }
  }
  return features;
}

/// Renames the labels so that the commonest assignment is the model's own.
/// With `if_clear`, only if it is twice as common as that, by five Poisson errors.
Assignment follow_majority(const Assignment& source, bool if_clear) {
  std::map<std::vector<int>, int> counts;
  for (const auto& row : source.rowwise()) ++counts[{row.begin(), row.end()}];
  const auto& [commonest, most] =
      *std::ranges::max_element(counts, {}, [](auto& c) { return c.second; });
  std::vector<int> own(source.cols());
  std::iota(own.begin(), own.end(), 0);
  if (if_clear && most <= 2 * counts[own] + 5 * std::sqrt(most + 4 * counts[own])) return source;
  Assignment renamed = source;
  renamed(Eigen::all, commonest) = source;
  return renamed;
}

Assignment labels_of(model::TableModel& model, const Distribution& mixture,
                     const std::vector<model::Exchange>& exchanges,
                     const model::ParameterValues& values, bool follow_priors) {
  Assignment assignment = own_labels(values[0].rows(), std::ssize(mixture.components));
  model::Interpreter drawn = model.at(values);
  for (const Lookalikes& set : lookalikes(mixture, exchanges)) {
    Features leading = features_of(set, mixture, drawn, values, true);
    if (leading.empty()) continue;
    std::optional<Assignment> clear = clear_order(std::move(leading[0]));
    Assignment source =
        clear ? std::move(*clear) : match_to_pivot(features_of(set, mixture, drawn, values, false));
    const bool can_move = set.exchange != nullptr;
    if (!can_move || follow_priors) source = follow_majority(source, can_move);
    for (Index m = 0; m < source.cols(); ++m) {
      assignment.col(set.components[m]) =
          source.col(m).unaryExpr([&](int member) { return set.components[member]; });
    }
  }
  return assignment;
}

}  // namespace

std::vector<std::vector<ComponentValue>> component_values(const Distribution& mixture) {
  std::vector<std::vector<ComponentValue>> all;
  for (std::size_t k = 0; k < mixture.components.size(); ++k) {
    const Distribution& component = mixture.components[k];
    std::vector<ComponentValue>& values = all.emplace_back();
    values.push_back({"weight", at_mean_row(mixture.weights[k]), true});
    for (std::size_t i = 0; i < component.arguments.size(); ++i) {
      const model::Argument& argument = component.family->arguments[i];
      if (argument.name.empty()) continue;
      values.push_back({argument.name, at_mean_row(component.arguments[i]),
                        argument.range == model::Range::positive});
    }
  }
  return all;
}

Assignment assign_labels(model::TableModel& model, const model::ParameterValues& values,
                         bool follow_priors) {
  return labels_of(model, model.specification().reported_mixture()->distribution, model.exchanges(),
                   values, follow_priors);
}

std::optional<model::ParameterValues> relabel(const std::vector<model::Exchange>& exchanges,
                                              const Assignment& assignment,
                                              const model::ParameterValues& values) {
  std::optional<model::ParameterValues> moved;
  for (const model::Exchange& exchange : exchanges) {
    std::vector<int> member_of(assignment.cols());
    std::vector<int> source(exchange.components.size());
    for (int m = 0; m < std::ssize(source); ++m) member_of[exchange.components[m]] = m;
    const auto is_own = [&](int label) { return (assignment.col(label) == label).all(); };
    if (std::ranges::all_of(exchange.components, is_own)) continue;
    if (!moved) moved = values;
    for (Index draw = 0; draw < assignment.rows(); ++draw) {
      for (std::size_t m = 0; m < source.size(); ++m)
        source[m] = member_of[assignment(draw, exchange.components[m])];
      if (!std::ranges::is_sorted(source)) exchange.permute(*moved, draw, source);
    }
  }
  return moved;
}

bool order_unreported_mixtures(model::TableModel& model, model::ParameterValues& values) {
  for (const auto& [mixture, exchanges] : model.symmetries().unreported) {
    const Assignment assignment = labels_of(model, *mixture, exchanges, values, true);
    if (auto moved = relabel(exchanges, assignment, values)) values = std::move(*moved);
  }
  return !model.symmetries().unreported.empty();
}

}  // namespace kilochain
