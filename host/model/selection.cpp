#include "host/model/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "host/model/builtins.hpp"

namespace kilochain::model {
namespace {

using Eigen::Index;

std::vector<Expr> expressions_of(const Specification& model) {
  std::vector<Expr> all;
  const auto add = [&](const Distribution& distribution) {
    std::ranges::copy(distribution.expressions(), std::back_inserter(all));
  };
  for (const Unknown& unknown : model.unknowns) add(unknown.prior);
  for (const Observation& observation : model.observations) {
    all.push_back(observation.value);
    add(observation.distribution);
  }
  for (const Quantity& quantity : model.quantities) all.push_back(quantity.value);
  return all;
}

/// For each node, an expression that is nonzero in the rows where its value matters. A `where` on
/// the data needs only the branch that a row takes. Column statistics leave out blanks, so they
/// make no row unusable, but with `statistics` the cells that they do read count as needed.
std::map<int, Expr> needs(const Specification& model, bool statistics) {
  Graph& graph = *model.graph;
  const Expr always = graph.literal(1);
  std::map<int, Expr> need;
  const auto require = [&](Expr node, Expr when) {
    Expr& known = need.try_emplace(node.id, when).first->second;
    if (known != when) known = known == always || when == always ? always : maximum(known, when);
  };
  const std::vector<Expr> roots = expressions_of(model);
  for (const Expr root : roots) require(root, always);
  std::vector<int> order = graph.closure(roots);
  std::ranges::reverse(order);
  for (const int id : order) {
    if (!need.contains(id)) continue;
    const Expr node = graph.at(id);
    const Expr when = need.at(id);
    if (is_column_statistic(node->op)) {
      if (statistics) require(node.input(0), 1 - is_missing(node.input(0)));
    } else if (node->op == Op::where && !node.input(0)->varies) {
      const Expr test = node.input(0);
      const Expr known = 1 - is_missing(test);
      require(test, when);
      require(node.input(1), known * where(test, when, graph.literal(0)));
      require(node.input(2), known * where(test, graph.literal(0), when));
    } else {
      for (const int input : node->inputs) require(graph.at(input), when);
    }
  }
  return need;
}

Grouping group_rows(const Column& column, const std::vector<std::size_t>& rows) {
  Grouping grouping;
  std::unordered_map<std::string, int> known;
  for (const std::size_t row : rows) {
    const auto [entry, added] = known.try_emplace(column.text(row), static_cast<int>(known.size()));
    if (added) grouping.labels.push_back(entry->first);
    grouping.of_row.push_back(entry->second);
  }
  return grouping;
}

Selection selection_of(const Specification& model, const Table& table,
                       std::vector<std::size_t> rows) {
  Selection selection{&table, std::move(rows)};
  for (const std::size_t column : model.grouping_columns) {
    selection.groupings.push_back(group_rows(table.columns()[column], selection.rows));
  }
  for (const GroupLabel& label : model.labels) {
    const std::vector<std::string>& labels =
        selection.groupings[label.domain - first_grouping].labels;
    const auto found = std::ranges::find(labels, label.text);
    if (found == labels.end()) {
      const Column& column = table.columns()[model.grouping_columns[label.domain - first_grouping]];
      throw model.error(label.span, fmt::format("this has one value for each '{}', and no used row "
                                                "has '{}' there{}",
                                                column.name(), label.text,
                                                syntax::suggestion(label.text, labels)));
    }
    selection.labelled_groups.push_back(static_cast<int>(found - labels.begin()));
  }
  return selection;
}

std::vector<std::size_t> indices_below(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

class ValueChecker {
 public:
  ValueChecker(const Specification& model, const Selection& selection, Interpreter& constants)
      : model_(model), selection_(selection), table_(*selection.table), constants_(constants) {}

  void check_finite(Expr node, Expr needed) {
    if (node->varies) return;
    // Made whatever the cells hold: generated code names nodes by number, and suits every table.
    const Expr finite = less(fabs(node), std::numeric_limits<double>::infinity());
    const Expr holds = where(needed, finite, node.constant(1));
    const auto failure = constants_(node).allFinite() ? std::nullopt : first_failure(holds);
    if (!failure) return;
    if (node->op == Op::column) {
      const std::size_t row = selection_.rows[failure->item];
      throw InputError(fmt::format("{}: {}", table_.place(row, node->index),
                                   table_.columns()[node->index].why_not_a_number(row)));
    }
    throw fault(node, *failure, node->span,
                fmt::format("{} is not a finite number", model_.quote(node->span)));
  }

  void check_constant_within_groups(Expr node, Expr needed) {
    const Expr holds = where(needed, equal(node.input(0), node), node.constant(1));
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
  }

  void check_support(const Observation& observation) {
    const Distribution& distribution = observation.distribution;
    require(supports(distribution, observation.value), observation.value, observation.span,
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

  /// As far as the table alone can tell.
  static Expr supports(const Distribution& distribution, Expr x) {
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
    const Values& values = constants_(holds);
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

SelectedRows select_rows(const Specification& model, const Table& table, const RowChoice& choice) {
  Graph& graph = *model.graph;
  std::map<std::size_t, Expr> needed_columns;
  for (const std::size_t column : model.grouping_columns) needed_columns[column] = graph.literal(1);
  for (const auto& [id, when] : needs(model, false)) {
    if (graph[id].op == Op::column) needed_columns.emplace(graph[id].index, when);
  }

  SelectedRows result{selection_of(model, table, indices_below(table.row_count())), {}};
  Interpreter on_all_rows(result.selection);
  Values unusable = Values::Zero(1, result.selection.size(per_row));
  for (const auto& [column, when] : needed_columns) {
    const Values& blank =
        on_all_rows(when * graph.leaf(Op::blank, static_cast<int>(column), per_row));
    if (const auto rows = static_cast<std::size_t>((blank != 0).count()); rows > 0) {
      result.blanks.push_back({table.columns()[column].name(), rows});
      unusable += blank;
    }
  }
  for (const std::size_t row : choice.excluded) unusable(static_cast<Index>(row)) = 1;
  std::vector<std::size_t> used = result.selection.rows;
  std::erase_if(used, [&](std::size_t row) { return unusable(static_cast<Index>(row)) != 0; });
  if (used.empty()) {
    std::string reason = "has no rows";
    if (!result.blanks.empty()) reason = "has no row that the model can use";
    for (const BlankColumn& blank : result.blanks) {
      reason +=
          fmt::format("; '{}' is blank in {} of {}", blank.name, blank.rows, table.row_count());
    }
    throw InputError(fmt::format("{}: the table {}", table.name(), reason));
  }
  if (unusable.any()) result.selection = selection_of(model, table, std::move(used));
  if (choice.prefix) result.selection = result.selection.prefix(*choice.prefix);
  return result;
}

void check_values(const Specification& model, const Selection& selection, Interpreter& constants) {
  ValueChecker checker(model, selection, constants);
  for (const auto& [id, when] : needs(model, true)) {
    const Expr node = model.graph->at(id);
    checker.check_finite(node, when);
    if (node->op == Op::group_value) checker.check_constant_within_groups(node, when);
  }
  for (const Unknown& unknown : model.unknowns) checker.check_arguments(unknown.prior);
  for (const Observation& observation : model.observations) {
    checker.check_arguments(observation.distribution);
    checker.check_support(observation);
  }
}

}  // namespace kilochain::model
