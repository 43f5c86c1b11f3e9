#include "host/column/lookup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "host/language/syntax.hpp"

namespace kilochain {

std::size_t column_named(const Table& table, const std::string& name) {
  if (const auto found = table.find_column(name)) return *found;
  std::vector<std::string> names;
  for (const Column& column : table.columns()) names.push_back(column.name());
  std::string hint = syntax::suggestion(name, names);
  if (hint.empty() && names.size() <= 12) {
    hint = fmt::format("; the columns are '{}'", fmt::join(names, "', '"));
  }
  throw InputError(fmt::format("no column '{}' in {}{}", name, table.name(), hint));
}

std::optional<std::size_t> limit_flag_of(const Table& table, std::size_t index) {
  const std::string& name = table.columns()[index].name();
  for (const std::string& flag : {name + "lim", name + "_lim", "l_" + name}) {
    const auto found = std::ranges::find(table.columns(), flag, &Column::name);
    if (found != table.columns().end() && found->is_loaded())
      return found - table.columns().begin();
  }
  return std::nullopt;
}

Rows complete_rows(const Table& table, const std::vector<std::size_t>& columns) {
  Rows rows;
  std::vector<bool> skipped(table.row_count());
  std::vector<std::pair<std::size_t, std::size_t>> text_cells;
  for (const std::size_t index : columns) {
    const Column& column = table.columns()[index];
    const std::span<const double> numbers = column.numbers();
    BlankColumn blank{column.name()};
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      if (!std::isnan(numbers[row])) continue;
      if (column.is_blank(row)) {
        skipped[row] = true;
        ++blank.rows;
      } else {
        text_cells.emplace_back(row, index);
      }
    }
    if (blank.rows > 0) rows.blanks.push_back(blank);
  }
  for (const auto& [row, index] : text_cells) {
    if (skipped[row]) continue;
    throw InputError(table.place(row, index) + ": " + table.columns()[index].why_not_a_number(row));
  }
  rows.used.reserve(skipped.size());
  for (std::size_t row = 0; row < skipped.size(); ++row) {
    if (!skipped[row]) rows.used.push_back(row);
  }
  rows.account_for(table);
  return rows;
}

}  // namespace kilochain
