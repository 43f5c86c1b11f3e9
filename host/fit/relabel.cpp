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

Assignment own_labels(Index draws, Index components) {
  Assignment labels(draws, components);
  for (Index k = 0; k < components; ++k) labels.col(k).setConstant(static_cast<int>(k));
  return labels;
}

/// Components that could be mistaken for one another.
struct Lookalikes {
  std::vector<int> components;
  const model::Exchange* exchange = nullptr;
};

std::vector<Lookalikes> lookalikes(const model::TableModel& model, const Distribution& mixture) {
  std::vector<Lookalikes> sets;
  std::vector<bool> taken(mixture.components.size());
  for (const model::Exchange& exchange : model.exchanges()) {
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

/// [feature](draw, member). The first is the one that labels are ordered by.
using Features = std::vector<Eigen::ArrayXXd>;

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

/// Moves the features themselves as it swaps labels, so that each pass reads whole columns.
class Matcher {
 public:
  explicit Matcher(Features features)
      : features_(std::move(features)),
        draws_(features_[0].rows()),
        members_(features_[0].cols()),
        source_(own_labels(draws_, members_)),
        centre_(std::ssize(features_), members_),
        precision_(centre_) {}

  /// Whether the first feature alone leaves no doubt about any label.
  bool is_clear_cut() { return sort_by(0) > 6; }
  const Assignment& source() const { return source_; }

  /// [draw][label]: a member of the set.
  Assignment match() {
    if (sort_by(0) < 3) {
      std::vector<double> clearances;
      for (Index f = 0; f < centre_.rows(); ++f) clearances.push_back(sort_by(f));
      sort_by(std::ranges::max_element(clearances) - clearances.begin());
    }
    for (int pass = 0; pass < 10 && improve() > draws_ / 1000; ++pass) update_pivot();
    std::vector<Index> order(members_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index label) { return centre_(0, label); });
    if (std::ranges::is_sorted(order)) return std::move(source_);
    return source_(Eigen::all, order);
  }

 private:
  /// Swaps labels a and b in the draws where `gain` is positive. Returns how many there were.
  Index swap_where(const Eigen::ArrayXd& gain, Index a, Index b) {
    Index swaps = 0;
    if (!(gain.maxCoeff() > 0)) return swaps;
    for (Index draw = 0; draw < draws_; ++draw) {
      if (!(gain(draw) > 0)) continue;
      std::swap(source_(draw, a), source_(draw, b));
      for (Eigen::ArrayXXd& feature : features_) std::swap(feature(draw, a), feature(draw, b));
      ++swaps;
    }
    return swaps;
  }

  /// Returns how many standard deviations apart that leaves the closest labels.
  double sort_by(Index feature) {
    const Eigen::ArrayXXd& keys = features_[feature];
    for (Index label = 1; label < members_; ++label) {
      for (Index b = label; b > 0 && swap_where(keys.col(b - 1) - keys.col(b), b - 1, b) > 0;) --b;
    }
    update_pivot();
    const Index gaps = members_ - 1;
    const Eigen::ArrayXd centre = centre_.row(feature);
    const Eigen::ArrayXd variance = precision_.row(feature).inverse();
    return ((centre.tail(gaps) - centre.head(gaps)) /
            (variance.tail(gaps) + variance.head(gaps)).sqrt())
        .minCoeff();
  }

  void update_pivot() {
    for (Index f = 0; f < centre_.rows(); ++f) {
      for (Index label = 0; label < members_; ++label) {
        const auto x = features_[f].col(label);
        centre_(f, label) = x.mean();
        precision_(f, label) = 1 / std::max((x - centre_(f, label)).square().mean(), 1e-300);
      }
    }
  }

  /// Swaps pairs of labels wherever that brings a draw nearer the pivot. Returns how often.
  Index improve() {
    Index swaps = 0;
    for (Index a = 0; a < members_; ++a) {
      for (Index b = a + 1; b < members_; ++b) {
        Eigen::ArrayXd gain = Eigen::ArrayXd::Zero(draws_);
        for (Index f = 0; f < centre_.rows(); ++f) {
          const auto cost = [&](Index member, Index label) {
            return (features_[f].col(member) - centre_(f, label)).square() * precision_(f, label);
          };
          gain += cost(a, a) + cost(b, b) - cost(a, b) - cost(b, a);
        }
        swaps += swap_where(gain, a, b);
      }
    }
    return swaps;
  }

  Features features_;
  Index draws_;
  Index members_;
  Assignment source_;
  Eigen::ArrayXXd centre_;  ///< [feature][label]
  Eigen::ArrayXXd precision_;
};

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
  const Distribution& mixture = model.specification().reported_mixture()->distribution;
  Assignment assignment = own_labels(values[0].rows(), std::ssize(mixture.components));
  model::Interpreter drawn = model.at(values);
  for (const Lookalikes& set : lookalikes(model, mixture)) {
    Features leading = features_of(set, mixture, drawn, values, true);
    if (leading.empty()) continue;
    Matcher quick(std::move(leading));
    Assignment source = quick.is_clear_cut()
                            ? quick.source()
                            : Matcher(features_of(set, mixture, drawn, values, false)).match();
    const bool can_move = set.exchange != nullptr;
    if (!can_move || follow_priors) source = follow_majority(source, can_move);
    for (Index m = 0; m < source.cols(); ++m) {
      assignment.col(set.components[m]) =
          source.col(m).unaryExpr([&](int member) { return set.components[member]; });
    }
  }
  return assignment;
}

std::optional<model::ParameterValues> relabel(const model::TableModel& model,
                                              const Assignment& assignment,
                                              const model::ParameterValues& values) {
  std::optional<model::ParameterValues> moved;
  for (const model::Exchange& exchange : model.exchanges()) {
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

}  // namespace kilochain
