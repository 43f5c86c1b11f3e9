#include "host/model/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "host/io/labels.hpp"
#include "host/io/memory.hpp"
#include "host/model/builtins.hpp"

namespace kilochain::model {
namespace {

using Eigen::Index;

/// Rows are counted in an int, with room for their segments.
constexpr std::size_t max_rows = 1'000'000'000;

std::vector<Expr> expressions_of(const Specification& model) {
  std::vector<Expr> all;
  const auto add = [&](const Distribution& distribution) {
    std::ranges::copy(distribution.expressions(), std::back_inserter(all));
  };
  for (const Unknown& unknown : model.unknowns) add(unknown.prior);
  for (const Observation& observation : model.observations) {
    // A row of weight zero needs no other cell.
    std::vector<Expr> own = observation.counted().distribution.expressions();
    own.push_back(observation.value);
    for (const Expr x : own) {
      all.push_back(observation.weight ? where(*observation.weight, x, x.constant(0)) : x);
    }
  }
  for (const Quantity& quantity : model.quantities) all.push_back(quantity.value);
  return all;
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

Grouping single_rows(const Table& table, const std::vector<std::size_t>& rows) {
  Grouping grouping;
  for (const std::size_t row : rows) {
    grouping.of_row.push_back(static_cast<int>(grouping.labels.size()));
    grouping.labels.push_back(std::to_string(table.original_row(row)));
  }
  return grouping;
}

Selection selection_of(const Specification& model, const Table& table,
                       std::vector<std::size_t> rows) {
  Selection selection{&table, std::move(rows)};
  for (const std::size_t column : model.grouping_columns) {
    selection.groupings.push_back(column == each_row
                                      ? single_rows(table, selection.rows)
                                      : group_rows(table.columns()[column], selection.rows));
  }
  for (const GroupLabel& label : model.labels) {
    const std::vector<std::string>& labels =
        selection.groupings[label.domain - first_grouping].labels;
    const auto found = std::ranges::find(labels, label.text);
    if (found == labels.end()) {
      throw model.error(label.span,
                        fmt::format("this has one value for each '{}', and no used row "
                                    "has '{}' there{}",
                                    model.grouping_name(label.domain, table), label.text,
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

/// Choosing the rows takes three numbers for each.
void check_length(const Table& table) {
  if (table.row_count() > max_rows) {
    throw InputError(fmt::format("{}: the table has {} rows; the limit is {}", table.name(),
                                 table.row_count(), max_rows));
  }
  io::require_memory(3.0 * sizeof(double) * static_cast<double>(table.row_count()),
                     "a fit of all the table's rows", "select fewer with --where");
}

}  // namespace

SelectedRows select_rows(const Specification& model, const Table& table, const RowChoice& choice) {
  check_length(table);
  Graph& graph = *model.graph;
  std::map<std::size_t, Expr> needed_columns;
  const std::optional<Expr> weight = model.row_weight();
  const Expr counted = weight ? 1 - equal(*weight, 0) : graph.literal(1);
  for (const std::size_t column : model.grouping_columns) {
    if (column == each_row) continue;
    io::check_labels(table, column);
    needed_columns[column] = counted;
  }
  for (const auto& [id, when] : needs(model, false)) {
    if (graph[id].op == Op::column) needed_columns.emplace(graph[id].index, when);
  }

  SelectedRows result{selection_of(model, table, indices_below(table.row_count())), {}};
  Interpreter on_all_rows(result.selection);
  Values unusable = on_all_rows(1 - counted, 1, result.selection.size(per_row));
  for (const auto& [column, when] : needed_columns) {
    const Values blank =
        on_all_rows.once(when * graph.leaf(Op::blank, static_cast<int>(column), per_row));
    if (const auto rows = static_cast<std::size_t>((blank != 0).count()); rows > 0) {
      result.blanks.push_back({table.columns()[column].name(), rows});
      unusable += blank;
    }
  }
  for (const std::size_t row : choice.excluded) unusable(static_cast<Index>(row)) = 1;
  std::vector<std::size_t> used = std::move(result.selection.rows);
  std::erase_if(used, [&](std::size_t row) { return unusable(static_cast<Index>(row)) != 0; });
  if (used.empty()) {
    std::string reason = "has no rows";
    if (table.row_count() > 0) reason = "has no row that the model can use";
    for (const BlankColumn& blank : result.blanks) {
      reason +=
          fmt::format("; '{}' is blank in {} of {}", blank.name, blank.rows, table.row_count());
    }
    throw InputError(fmt::format("{}: the table {}", table.name(), reason));
  }
  if (unusable.any()) {
    result.selection = selection_of(model, table, std::move(used));
  } else {
    result.selection.rows = std::move(used);
  }
  if (weight) {
    const Values weights =
        Interpreter(result.selection)(*weight, 1, result.selection.size(per_row));
    result.selection.weights.assign(weights.data(), weights.data() + weights.size());
  }
  if (choice.prefix) result.selection = result.selection.prefix(*choice.prefix);
  return result;
}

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

}  // namespace kilochain::model
