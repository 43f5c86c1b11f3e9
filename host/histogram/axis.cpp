#include "host/histogram/axis.hpp"

#include <fmt/format.h>

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>

#include "host/column/lookup.hpp"

namespace kilochain::histogram {
namespace {

/// Within these, no width, rate or ratio of them overflows.
constexpr double largest_place = 1e100;
constexpr double finest_gap = 1e-100;

}  // namespace

Axis read_axis(const Table& table, const std::vector<std::size_t>& columns, Histogram& result) {
  const Column& column = table.columns()[columns.front()];
  result.table = table.name();
  result.column = column.name();
  result.rows = complete_rows(table, columns);

  Axis axis;
  const std::span<const double> numbers = column.numbers();
  axis.sorted.reserve(result.rows.used.size());
  for (const std::size_t row : result.rows.used) axis.sorted.push_back(numbers[row]);
  boost::sort::pdqsort(axis.sorted.begin(), axis.sorted.end());
  axis.ties = ties_of(axis.sorted);
  if (axis.ties.size() < 2) {
    throw InputError(fmt::format("{}: a histogram needs two different values, but '{}' has {}",
                                 table.name(), column.name(),
                                 axis.ties.empty() ? "none" : "only one"));
  }
  if (std::max(-axis.sorted.front(), axis.sorted.back()) > largest_place ||
      least_gap(axis.ties) < finest_gap) {
    throw InputError(fmt::format(
        "{}: '{}' has values beyond {:g} or less than {:g} apart; rescale it, or take logarithms",
        table.name(), column.name(), largest_place, finest_gap));
  }
  result.tied = axis.sorted.size() - axis.ties.size();
  return axis;
}

std::vector<double> midpoint_edges(const Axis& axis) {
  const std::vector<Tie>& ties = axis.ties;
  std::vector<double> edges(ties.size() + 1, axis.sorted.front());
  for (std::size_t i = 1; i < ties.size(); ++i) edges[i] = (ties[i - 1].value + ties[i].value) / 2;
  edges.back() = axis.sorted.back();
  return edges;
}

void add_rate(Histogram& result, double count, double exposure) {
  result.counts.push_back(static_cast<std::uint64_t>(count));
  result.heights.push_back(count / exposure);
  result.errors.push_back(std::sqrt(count) / exposure);
}

}  // namespace kilochain::histogram
