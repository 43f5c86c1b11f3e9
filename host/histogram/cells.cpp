#include "host/histogram/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>

#include "host/report/numbers.hpp"

namespace kilochain::histogram {
namespace {

/// Spacings within this share of one another are equal, but for the rounding of the centres.
constexpr double spacing_tolerance = 0.1;
/// Beyond this many events, rounding moves a log likelihood by more than about 0.01.
constexpr double most_events = 1e13;

/// Calls `visit(cell, row)` for each used row.
template <class Visit>
void for_each_row(const Column& places, const Axis& axis, const Rows& rows, Visit visit) {
  const std::span<const double> numbers = places.numbers();
  const std::vector<Tie>& ties = axis.ties;
  std::size_t cell = 0;
  for (const std::size_t row : rows.used) {
    // Rows are usually in order, and then no search is needed.
    if (cell + 1 < ties.size() && ties[cell + 1].value == numbers[row]) {
      ++cell;
    } else {
      cell = std::ranges::upper_bound(ties, numbers[row], {}, &Tie::value) - ties.begin() - 1;
    }
    visit(cell, row);
  }
}

template <class Test>
double checked_cell(const Table& table, std::size_t row, std::size_t column, Test holds,
                    std::string_view demand) {
  const double value = table.columns()[column].numbers()[row];
  if (holds(value)) return value;
  throw InputError(fmt::format("{}: {}, not {}", table.place(row, column), demand, value));
}

bool is_count(double value) { return value >= 0 && value == std::floor(value); }
bool is_moderate(double value) { return std::abs(value) <= 1e70; }
bool is_scale(double value) { return value >= 1e-70 && value <= 1e70; }

/// The width of bins that are evenly spaced, apart from gaps.
double common_width(const std::vector<Tie>& centres, Histogram& result) {
  std::vector<double> spacings;
  for (std::size_t i = 1; i < centres.size(); ++i) {
    spacings.push_back(centres[i].value - centres[i - 1].value);
  }
  const double widest = (1 + spacing_tolerance) * least_gap(centres);
  const auto gaps = std::erase_if(spacings, [&](double spacing) { return spacing > widest; });
  if (gaps > spacings.size()) {
    throw InputError(fmt::format(
        "{}: the bins' centres in '{}' are not evenly spaced; name a column of their widths",
        result.table, result.column));
  }
  const double width =
      std::reduce(spacings.begin(), spacings.end()) / static_cast<double>(spacings.size());
  if (gaps > 0) {
    result.warnings.push_back(fmt::format(
        "The bins are taken to be {:.6g} wide, which leaves {} where nothing was observed. If "
        "empty bins were left out, list them with a count of 0.",
        width, counted(gaps, "gap")));
  }
  return width;
}

}  // namespace

Cells<RateBlock> count_cells(const Table& table, std::size_t centres, std::size_t counts,
                             std::optional<std::size_t> widths, const Axis& axis,
                             Histogram& result) {
  const std::vector<Tie>& ties = axis.ties;
  Cells<RateBlock> cells{std::vector<RateBlock>(ties.size()), midpoint_edges(axis)};
  std::vector<double> width(ties.size(), widths ? 0 : common_width(ties, result));
  double total = 0;
  for_each_row(table.columns()[centres], axis, result.rows, [&](std::size_t cell, std::size_t row) {
    const RateBlock bin{
        checked_cell(table, row, counts, is_count, "a count must be a whole number, zero or more"),
        widths ? checked_cell(table, row, *widths, is_scale, "a width must be positive")
               : width[cell]};
    cells.data[cell].add(bin);
    width[cell] = std::max(width[cell], bin.exposure);
    total += bin.count;
  });
  if (total > most_events) {
    throw InputError(fmt::format("{}: the counts add up to over {:g}; treat them as measurements",
                                 table.name(), most_events));
  }
  cells.edges.front() -= width.front() / 2;
  cells.edges.back() += width.back() / 2;
  // Unequal bins meet nearer to the narrower one's centre.
  for (std::size_t i = 1; i < ties.size(); ++i) {
    if (width[i - 1] == width[i]) continue;
    const double share = width[i - 1] / (width[i - 1] + width[i]);
    cells.edges[i] = std::lerp(ties[i - 1].value, ties[i].value, share);
  }
  return cells;
}

Cells<LevelBlock> measurement_cells(const Table& table, std::size_t places, std::size_t values,
                                    std::size_t errors, const Axis& axis, const Rows& rows) {
  Cells<LevelBlock> cells{std::vector<LevelBlock>(axis.ties.size()), midpoint_edges(axis)};
  for_each_row(table.columns()[places], axis, rows, [&](std::size_t cell, std::size_t row) {
    const double error =
        checked_cell(table, row, errors, is_scale, "an error must be positive, from 1e-70 to 1e70");
    cells.data[cell].add(
        {checked_cell(table, row, values, is_moderate, "a measurement must be within ±1e70"),
         1 / (error * error)});
  });
  // Scatter within a cell costs the same in any division.
  for (LevelBlock& cell : cells.data) cell.scatter = 0;
  return cells;
}

}  // namespace kilochain::histogram
