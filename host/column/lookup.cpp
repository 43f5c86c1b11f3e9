#include "host/column/lookup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "host/io/names.hpp"
#include "kilochain/error.hpp"

namespace kilochain {
namespace {

/// By Kendall's tau, on up to 200 evenly spaced rows. Rounding keeps a true twin's a little
/// below 1.
bool rank_alike(std::span<const double> a, std::span<const double> b) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < a.size(); ++row) {
    if (!std::isnan(a[row]) && !std::isnan(b[row])) rows.push_back(row);
  }
  const std::size_t stride = rows.size() / 200 + 1;
  double pairs = 0;
  double agreement = 0;
  for (std::size_t i = 0; i < rows.size(); i += stride) {
    for (std::size_t j = 0; j < i; j += stride) {
      const double own = a[rows[i]] - a[rows[j]];
      const double other = b[rows[i]] - b[rows[j]];
      if (own == 0) continue;
      ++pairs;
      if (other != 0) agreement += (own > 0) == (other > 0) ? 1 : -1;
    }
  }
  return rows.size() >= 10 && std::abs(agreement) > 0.97 * pairs;
}

}  // namespace

std::size_t column_named(const Table& table, const std::string& name) {
  return io::require_column(table, name);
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

std::optional<std::size_t> cut_twin_of(const Table& table, std::size_t index) {
  for (const Cut& cut : table.cuts()) {
    // `x > 0` drops placeholders, and is no cliff.
    const bool is_bounded = (std::isfinite(cut.low) && cut.low != 0) || std::isfinite(cut.high);
    if (cut.column != index && is_bounded &&
        rank_alike(table.columns()[index].numbers(), table.columns()[cut.column].numbers())) {
      return cut.column;
    }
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
