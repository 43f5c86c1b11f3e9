#include "host/io/totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/cell.hpp"
#include "kilochain/error.hpp"

namespace kilochain::io {
namespace {

/// With fewer terms, or a smaller whole sum, the last value may match by chance.
constexpr int fewest_summed = 5;
constexpr double least_whole_sum = 100;

bool means_total(std::string_view cell) {
  constexpr std::string_view words[] = {"total",   "totals", "grand total", "sum",
                                        "average", "mean",   "median"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return cell.size() >= 3 && std::ranges::find(words, lower_case(cell)) != std::end(words);
}

/// Of values with one sign, since residuals may well cancel.
bool ends_in_its_sum(std::span<const double> numbers) {
  const double last = numbers.back();
  if (std::isnan(last) || (last == std::trunc(last) && std::abs(last) < least_whole_sum))
    return false;
  constexpr double rounding = 1e-12;
  double share = 0;
  int terms = 0;
  for (const double number : numbers.first(numbers.size() - 1)) {
    if (std::isnan(number)) continue;
    share += number / last;
    if (number / last < 0 || share > 1 + rounding) return false;
    terms += number / last > 1000 * rounding ? 1 : 0;
  }
  return terms >= fewest_summed && share > 1 - rounding;
}

}  // namespace

bool has_total_label(const Cells& cells, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    if (means_total(cells.spellings[row])) return true;
  }
  return false;
}

void refuse_totals(const Table& table, const std::vector<std::string>& last_row) {
  const std::size_t last = table.row_count() - 1;
  for (std::size_t i = 0; last > 0 && i < table.columns().size(); ++i) {
    if (!means_total(last_row[i]) || has_total_label(Cells::of(table.columns()[i]), last)) continue;
    throw InputError(
        fmt::format("{}: '{}' looks like a row of totals; delete it, or rename it if it is data",
                    table.place(last, i), last_row[i]));
  }
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    const Column& column = table.columns()[i];
    if (!column.is_loaded() || !ends_in_its_sum(column.numbers())) continue;
    throw InputError(fmt::format(
        "{}: {} is the sum of the cells above; delete this row, or move it up if it is data",
        table.place(last, i), last_row[i]));
  }
}

}  // namespace kilochain::io
