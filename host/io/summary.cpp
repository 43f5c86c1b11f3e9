// Sums up each column of a table.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/io/cells.hpp"
#include "kilochain/columns.hpp"

namespace kilochain {
namespace {

void describe_text(const Column& column, ColumnSummary& summary) {
  constexpr std::size_t most_examples = 5;
  const RowGroups groups = split_rows(column);
  std::vector<std::size_t> order(groups.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto shown = std::span(order).first(std::min(most_examples, order.size()));
  std::ranges::partial_sort(order, order.begin() + std::ssize(shown), {}, [&](std::size_t group) {
    return std::pair(groups.rows.size() - groups[group].size(), group);
  });
  summary.type = "text";
  summary.distinct = groups.size();
  for (const std::size_t group : shown) summary.examples.push_back(groups.labels[group]);
}

void describe_numbers(const Column& column, ColumnSummary& summary) {
  const io::Cells& cells = io::Cells::of(column);
  const auto number = [&](std::size_t row) {
    return io::ExactNumber{cells.numbers[row], cells.spellings[row]};
  };
  std::size_t least = io::no_row;
  std::size_t greatest = io::no_row;
  bool are_integers = true;
  bool are_truths = true;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const io::ExactNumber cell = number(row);
    if (std::isnan(cell.value)) {
      if (summary.examples.empty() && !cell.digits.empty()) summary.examples = {column.text(row)};
      continue;
    }
    if (least == io::no_row || cell.compare(number(least)) < 0) least = row;
    if (greatest == io::no_row || cell.compare(number(greatest)) > 0) greatest = row;
    const bool is_long = std::abs(cell.value) >= io::inexact_integers;
    are_integers =
        are_integers && (is_long ? !cell.digits.empty() : std::trunc(cell.value) == cell.value);
    are_truths = are_truths && !is_long && !cell.digits.empty();
  }
  summary.type = "blank";
  if (least == io::no_row) return;
  summary.type = are_truths ? "boolean" : are_integers ? "integer" : "number";
  summary.least = column.text(least);
  summary.greatest = column.text(greatest);
}

void describe(const Column& column, ColumnSummary& summary) {
  const io::Cells& cells = io::Cells::of(column);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (!std::isnan(cells.numbers[row])) continue;
    ++(cells.spellings[row].empty() ? summary.blanks : summary.text_cells);
  }
  const bool has_only_text = summary.blanks + summary.text_cells == cells.size();
  if (summary.text_cells > 0 && (column.is_text() || has_only_text)) {
    describe_text(column, summary);
  } else {
    describe_numbers(column, summary);
  }
}

}  // namespace

TableSummary columns(const Table& table) {
  TableSummary summary{table.name(), table.row_count(), table.preparation()};
  std::vector<const Column*> loaded;
  for (const Column& column : table.columns()) {
    if (!column.is_loaded()) continue;
    loaded.push_back(&column);
    summary.columns.push_back({column.name(), column.unit()});
  }
  tbb::parallel_for(std::size_t{0}, loaded.size(),
                    [&](std::size_t i) { describe(*loaded[i], summary.columns[i]); });
  return summary;
}

}  // namespace kilochain
