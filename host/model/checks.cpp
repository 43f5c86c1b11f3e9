#include "host/model/checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/model/parts.hpp"
#include "host/model/selection.hpp"

namespace kilochain::model {
namespace {

using Eigen::Index;

/// Densities and their gradients hold up to the fourth power of a scale, which must fit a float64.
constexpr double largest_observed = 1e70;

/// Adds a bound, and the nodes that can hand it an infinity.
void collect_ends(Expr bound, std::set<int>& ends) {
  const Op op = bound->op;
  if (op == Op::column || !ends.insert(bound.id).second) return;
  if (op != Op::where && op != Op::negate && op != Op::minimum && op != Op::maximum &&
      op != Op::group_value) {
    return;
  }
  for (const int input : bound->inputs) collect_ends(bound.graph->at(input), ends);
}

std::set<int> nodes_that_may_be_infinite(const Specification& model) {
  std::set<int> ends;
  const auto collect = [&](const Distribution& part) {
    for (const Effect& effect : part.effects) {
      if (effect.kind != Effect::Kind::truncated) continue;
      for (const Expr bound : effect.arguments) collect_ends(bound, ends);
    }
    return false;
  };
  for (const Unknown& unknown : model.unknowns) unknown.prior.any(collect);
  for (const Observation& observation : model.observations) observation.distribution.any(collect);
  // `needs` reads a weighted observation through these.
  for (const Observation& observation : model.observations) {
    for (const Expr x : observation.distribution.expressions()) {
      if (observation.weight && ends.contains(x.id))
        ends.insert(where(*observation.weight, x, x.constant(0)).id);
    }
  }
  return ends;
}

class ValueChecker {
 public:
  ValueChecker(const Specification& model, const Selection& selection, Interpreter& constants)
      : model_(model), selection_(selection), table_(*selection.table), constants_(constants) {}

  void check_finite(Expr node, Expr needed, bool may_be_infinite) {
    if (node->varies) return;
    // Made whatever the cells hold: generated code names nodes by number, and suits every table.
    const Expr finite = may_be_infinite ? equal(node, node) : less(fabs(node), KILOCHAIN_INFINITY);
    const Expr holds = where(needed, finite, node.constant(1));
    const auto failure = constants_.once(node).allFinite() ? std::nullopt : first_failure(holds);
    if (!failure) return;
    if (node->op == Op::column) {
      const std::size_t row = selection_.rows[failure->item];
      throw InputError(fmt::format("{}: {}", table_.place(row, node->index),
                                   table_.columns()[node->index].why_not_a_number(row)));
    }
    throw fault(node, *failure, node->span,
                fmt::format("{} is not a finite number", model_.quote(node->span)));
  }

  void check_magnitude(const Observation& observation) {
    const Expr x = observation.value;
    const Values& values = constants_(x);
    const auto size = [](double value) { return std::isfinite(value) ? std::abs(value) : 0; };
    const double* largest =
        std::ranges::max_element(values.data(), values.data() + values.size(), {}, size);
    const bool is_tiny = size(*largest) > 0 && size(*largest) < 1 / largest_observed;
    if (!is_tiny && size(*largest) <= largest_observed) return;
    throw fault(x, {x->domain, largest - values.data()}, observation.span,
                fmt::format("the largest observed value must be from {:g} to {:g} in size, not {}; "
                            "change its units, or take logarithms",
                            1 / largest_observed, largest_observed, *largest));
  }

  void check_constant_within_groups(Expr node, Expr needed) {
    const Expr holds = where(needed, equal(node.input(0), node), node.constant(1));
    if (model_.grouping_columns[node->domain - first_grouping] == each_row) return;
    if (const auto failure = first_failure(holds)) {
      const Column& column =
          table_.columns()[model_.grouping_columns[node->domain - first_grouping]];
      throw fault(node.input(0), *failure, node->span,
                  fmt::format("a prior needs one value for each '{}', but this differs from the "
                              "first row of '{}'",
                              column.name(), column.text(selection_.rows[failure->item])));
    }
  }

  void check_arguments(const Distribution& distribution) {
    for (std::size_t i = 0; i < distribution.arguments.size(); ++i) {
      const Argument argument = distribution.family != nullptr
                                    ? distribution.family->arguments[i]
                                    : Argument{"concentration", Range::positive};
      const std::string_view family =
          distribution.family != nullptr ? distribution.name() : "dirichlet";
      require(
          lies_in(argument.range, distribution.arguments[i], distribution.arguments),
          distribution.arguments[i], distribution.span,
          fmt::format("'{}' of {} must be {}", argument.name, family, describe(argument.range)));
    }
    for (const Expr weight : distribution.weights) {
      require(lies_in(Range::probability, weight, {}), weight, distribution.span,
              "a weight of a mixture must be from 0 to 1");
    }
    for (const Distribution& component : distribution.components) check_arguments(component);
    for (const Effect& effect : distribution.effects) check_effect(effect);
    if (const auto flag = distribution.limit) {
      require(equal(*flag, 0) + equal(fabs(*flag), 1), *flag, distribution.span,
              "the flag of censor must be 1 for an upper limit, -1 for a lower one, or 0");
    }
  }

  /// A prior's coordinate depends on which of its ends are open, so the text must show that.
  void check_prior(const Distribution& prior) {
    check_arguments(prior);
    if (!prior.is_surveyed()) return;
    const auto [low, high] = extent_of(prior);
    for (const Expr end : {low, high}) {
      if (is_open(end)) continue;
      require(less(fabs(end), KILOCHAIN_INFINITY), end, prior.span,
              "a prior's bound must be finite, or written as inf or -inf");
    }
    require(less(low, high), high, prior.span,
            "truncate must leave the prior some range, so its upper end must exceed its lower");
  }

  void check_weight(const Observation& observation) {
    if (const auto weight = observation.weight) {
      require(less_equal(0, *weight), *weight, observation.span, "a weight must be zero or more");
    }
  }

  void check_support(const Observation& observation) {
    const Distribution& distribution = observation.distribution;
    const Expr x = observation.value;
    const Expr flag = distribution.limit.value_or(x.constant(0));
    const Expr counted = observation.weight.value_or(x.constant(1));
    const auto where_counted = [&](Expr holds) { return where(counted, holds, x.constant(1)); };
    const auto where_measured = [&](Expr holds) {
      return where_counted(where(flag, x.constant(1), holds));
    };
    if (distribution.limit) {
      require(where_counted(leaves_room(distribution, x, flag)), x, observation.span,
              "a limit must leave room for a value that the distribution allows");
    }
    for (const Effect& effect :
         std::vector(distribution.effects.rbegin(), distribution.effects.rend())) {
      if (effect.kind == Effect::Kind::measured) break;
      const bool truncates = effect.kind == Effect::Kind::truncated;
      require(where_measured(passes(effect, x)), truncates ? x : effect.arguments[0], effect.span,
              truncates
                  ? "a value from truncate must be from low to high (--where selects such rows)"
                  : "the probability of selecting a row of the table must be over 0 and at most 1");
    }
    require(where_measured(supports(distribution, x)), x, observation.span,
            distribution.family == nullptr
                ? "the value must be one that some component of the mixture allows"
                : fmt::format("a value from {} must be {}", distribution.name(),
                              describe(distribution.family->support)));
  }

 private:
  struct Failure {
    Domain domain;
    Index item;
  };

  void check_effect(const Effect& effect) {
    if (effect.kind != Effect::Kind::truncated) return;
    require(less(effect.arguments[0], effect.arguments[1]), effect.arguments[1], effect.span,
            "'high' of truncate must be greater than low");
  }

  /// Conditions on parameters are taken to hold.
  static Expr if_known(Expr holds) { return holds->varies ? holds.constant(1) : holds; }

  static Expr passes(const Effect& sieve, Expr x) {
    const Expr first = sieve.arguments[0];
    if (sieve.kind == Effect::Kind::selected)
      return if_known(less(0, first) * less_equal(first, 1));
    return if_known(less_equal(first, x)) * if_known(less_equal(x, sieve.arguments[1]));
  }

  static Expr leaves_room(const Distribution& distribution, Expr x, Expr flag) {
    const auto [low, high] = extent_of(distribution);
    const bool counts = distribution.any([](const Distribution& part) {
      return part.family != nullptr && is_discrete(part.family->support);
    });
    const auto before = [&](Expr a, Expr b) {
      return if_known(counts ? less_equal(a, b) : less(a, b));
    };
    return where(flag, where(less(0, flag), before(low, x), before(x, high)), x.constant(1));
  }

  /// As far as the table alone can tell. Errors carry a value anywhere.
  static Expr supports(const Distribution& distribution, Expr x) {
    Expr holds = plain_support(distribution, x);
    for (const Effect& effect : distribution.effects) {
      const Expr error = fabs(effect.arguments[0]) + fabs(effect.arguments[1]);
      if (effect.kind == Effect::Kind::measured) holds = maximum(holds, if_known(less(0, error)));
      if (effect.kind == Effect::Kind::truncated) holds = holds * passes(effect, x);
    }
    return holds;
  }

  static Expr plain_support(const Distribution& distribution, Expr x) {
    if (distribution.family == nullptr) {
      std::vector<Expr> any;
      for (const Distribution& component : distribution.components)
        any.push_back(supports(component, x));
      return reduce(Op::maximum, any);
    }
    const Range support = distribution.family->support;
    const Expr holds = lies_in(support, x, distribution.arguments);
    if (!holds->varies) return holds;
    return lies_in(is_discrete(support) ? Range::count : Range::real, x, {});
  }

  std::optional<Failure> first_failure(Expr holds) {
    const Values values = constants_.once(holds);
    for (Index item = 0; item < values.size(); ++item) {
      if (values(item) == 0) return Failure{holds->domain, item};
    }
    return std::nullopt;
  }

  void require(Expr holds, Expr value, syntax::Span span, const std::string& rule) {
    if (holds->varies) return;
    if (const auto failure = first_failure(holds)) {
      const Values& values = constants_(value);
      throw fault(value, *failure, span,
                  fmt::format("{}, not {}", rule, values(values.size() == 1 ? 0 : failure->item)));
    }
  }

  /// Blames the table's cells where `value` comes from some, and otherwise the model.
  InputError fault(Expr value, Failure failure, syntax::Span span,
                   const std::string& message) const {
    const std::vector<int> columns = leaves_of({value}, Op::column);
    if (failure.domain == whole || value->domain == whole) {
      const bool by_row = failure.domain == per_row;
      return model_.error(span, by_row ? fmt::format("{} (at {})", message,
                                                     table_.place(selection_.rows[failure.item]))
                                       : message);
    }
    Index item = failure.item;
    if (failure.domain != per_row) {
      const std::vector<int>& groups = selection_.groupings[failure.domain - first_grouping].of_row;
      item = std::ranges::find(groups, item) - groups.begin();
    }
    const std::size_t row = selection_.rows[item];
    std::vector<std::string> cells;
    for (const int index : columns) {
      const Column& column = table_.columns()[index];
      cells.push_back(fmt::format("{} = {}", column.name(), column.text(row)));
    }
    return InputError(fmt::format(
        "{}: {} ({}; see {})", columns.empty() ? table_.place(row) : table_.place(row, columns[0]),
        message, fmt::join(cells, ", "), syntax::place(model_.text, span)));
  }

  const Specification& model_;
  const Selection& selection_;
  const Table& table_;
  Interpreter& constants_;
};

}  // namespace

void check_values(const Specification& model, const Selection& selection, Interpreter& constants) {
  ValueChecker checker(model, selection, constants);
  for (const Observation& observation : model.observations) checker.check_magnitude(observation);
  const std::set<int> ends = nodes_that_may_be_infinite(model);
  for (const auto& [id, when] : needs(model, true)) {
    const Expr node = model.graph->at(id);
    checker.check_finite(node, when, ends.contains(id));
    if (node->op == Op::group_value) checker.check_constant_within_groups(node, when);
  }
  for (const Unknown& unknown : model.unknowns) checker.check_prior(unknown.prior);
  for (const Observation& observation : model.observations) {
    checker.check_arguments(observation.counted().distribution);
    checker.check_weight(observation);
    checker.check_support(observation);
  }
}

}  // namespace kilochain::model
