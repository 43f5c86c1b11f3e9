#include "host/fit/relabel.hpp"

#include <algorithm>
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
    if (!taken[k] && std::ranges::count(free, true) > 0) by_kind[{mixture.components[k].name(), free}].push_back(k);
  }
  for (auto& [kind, components] : by_kind) {
    if (components.size() > 1) sets.push_back({std::move(components)});
  }
  return sets;
}

/// [feature](draw, member). The first is the one that labels are ordered by.
using Features = std::vector<Eigen::ArrayXXd>;

Features features_of(const Lookalikes& set, const Distribution& mixture, model::Interpreter& drawn,
                     const model::ParameterValues& values) {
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
  }
  // Regression lines that cross at the mean row differ in their coefficients alone.
  const auto by_row = [](Expr x) { return x->domain != model::whole; };
  if (set.exchange != nullptr && std::ranges::any_of(first.expressions(), by_row)) {
    for (std::size_t slot = 0; slot < set.exchange->unknowns[0].size(); ++slot) {
      Eigen::ArrayXXd& feature = features.emplace_back(draws, members);
      for (Index m = 0; m < members; ++m) feature.col(m) = values[set.exchange->unknowns[m][slot]].col(0);
    }
  }
  return features;
}

class Matcher {
 public:
  explicit Matcher(Features features)
      : features_(std::move(features)), draws_(features_[0].rows()), members_(features_[0].cols()),
        source_(draws_, members_), centre_(std::ssize(features_), members_), precision_(centre_) {}

  /// [draw][label]: a member of the set.
  Assignment match() {
    sort_by(0);
    if (clearance(0) < 3) {
      std::vector<double> clearances;
      for (std::size_t f = 0; f < features_.size(); ++f) {
        sort_by(f);
        clearances.push_back(clearance(static_cast<Index>(f)));
      }
      sort_by(std::ranges::max_element(clearances) - clearances.begin());
    }
    for (int pass = 0; pass < 10 && improve() > draws_ / 1000; ++pass) update_pivot();
    std::vector<Index> order(members_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index label) { return centre_(0, label); });
    return source_(Eigen::all, order);
  }

 private:
  void sort_by(std::size_t feature) {
    const Eigen::ArrayXXd& keys = features_[feature];
    source_.setZero();
    for (Index draw = 0; draw < draws_; ++draw) {
      for (int m = 0; m < members_; ++m) {
        int place = m;
        for (; place > 0 && keys(draw, m) < keys(draw, source_(draw, place - 1)); --place) {
          source_(draw, place) = source_(draw, place - 1);
        }
        source_(draw, place) = m;
      }
    }
    update_pivot();
  }

  /// A thousand draws fix the pivot well enough.
  void update_pivot() {
    const Index stride = (draws_ / 1000) | 1;
    for (Index f = 0; f < centre_.rows(); ++f) {
      for (Index label = 0; label < members_; ++label) {
        const Eigen::ArrayXd x = Eigen::ArrayXd::NullaryExpr(
            draws_ / stride, [&](Index i) { return features_[f](i * stride, source_(i * stride, label)); });
        centre_(f, label) = x.mean();
        precision_(f, label) = 1 / std::max((x - x.mean()).square().mean(), 1e-300);
      }
    }
  }

  /// How many standard deviations apart the closest labels are, once sorted by this feature.
  double clearance(Index feature) const {
    const Index gaps = members_ - 1;
    const Eigen::ArrayXd centre = centre_.row(feature);
    const Eigen::ArrayXd variance = precision_.row(feature).inverse();
    return ((centre.tail(gaps) - centre.head(gaps)) / (variance.tail(gaps) + variance.head(gaps)).sqrt()).minCoeff();
  }

  double cost(Index draw, int member, Index label) const {
    double sum = 0;
    for (Index f = 0; f < centre_.rows(); ++f) {
      const double offset = features_[f](draw, member) - centre_(f, label);
      sum += offset * offset * precision_(f, label);
    }
    return sum;
  }

  /// Swaps pairs of labels wherever that brings a draw nearer the pivot. Returns how often.
  Index improve() {
    Index swaps = 0;
    for (Index a = 0; a < members_; ++a) {
      for (Index b = a + 1; b < members_; ++b) {
        for (Index draw = 0; draw < draws_; ++draw) {
          int& first = source_(draw, a);
          int& second = source_(draw, b);
          if (cost(draw, second, a) + cost(draw, first, b) < cost(draw, first, a) + cost(draw, second, b)) {
            std::swap(first, second);
            ++swaps;
          }
        }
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
Assignment follow_majority(const Assignment& source) {
  std::map<std::vector<int>, int> counts;
  for (const auto& row : source.rowwise()) ++counts[{row.begin(), row.end()}];
  const std::vector<int>& commonest = std::ranges::max_element(counts, {}, [](auto& c) { return c.second; })->first;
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
      values.push_back({argument.name, at_mean_row(component.arguments[i]), argument.range == model::Range::positive});
    }
  }
  return all;
}

Assignment assign_labels(model::TableModel& model, const model::ParameterValues& values) {
  const Distribution& mixture = model.specification().reported_mixture()->distribution;
  const auto count = static_cast<int>(mixture.components.size());
  Assignment assignment = Eigen::RowVectorXi::LinSpaced(count, 0, count - 1).replicate(values[0].rows(), 1);
  model::Interpreter drawn = model.at(values);
  for (const Lookalikes& set : lookalikes(model, mixture)) {
    Features features = features_of(set, mixture, drawn, values);
    if (features.empty()) continue;
    Assignment source = Matcher(std::move(features)).match();
    if (set.exchange == nullptr) source = follow_majority(source);
    assignment(Eigen::all, set.components) = source.unaryExpr([&](int member) { return set.components[member]; });
  }
  return assignment;
}

void relabel(const model::TableModel& model, const Assignment& assignment, model::ParameterValues& values) {
  for (const model::Exchange& exchange : model.exchanges()) {
    std::vector<int> member_of(assignment.cols());
    std::vector<int> source(exchange.components.size());
    for (int m = 0; m < std::ssize(source); ++m) member_of[exchange.components[m]] = m;
    for (Index draw = 0; draw < assignment.rows(); ++draw) {
      for (std::size_t m = 0; m < source.size(); ++m) source[m] = member_of[assignment(draw, exchange.components[m])];
      if (!std::ranges::is_sorted(source)) exchange.permute(values, draw, source);
    }
  }
}

}  // namespace kilochain
