// Bayesian blocks: reads the cells, divides them, and sums up each block.
#include <fmt/format.h>

#include <cmath>

#include "host/column/lookup.hpp"
#include "host/histogram/cells.hpp"
#include "host/histogram/events.hpp"
#include "host/stopwatch.hpp"
#include "kilochain/histogram.hpp"

namespace kilochain {
namespace {

using histogram::Axis;
using histogram::Cells;
using histogram::LevelBlock;
using histogram::RateBlock;

BlocksKind kind_of(const BlocksColumns& columns) {
  if (columns.values.empty() != columns.error.empty()) {
    throw InputError("measurements need both their values and their errors");
  }
  if (!columns.counts.empty() && !columns.values.empty()) {
    throw InputError("give either counts or measured values, not both");
  }
  if (columns.counts.empty() && !columns.width.empty()) {
    throw InputError("widths belong to binned counts; give the counts too");
  }
  if (!columns.values.empty()) return BlocksKind::measurements;
  return columns.counts.empty() ? BlocksKind::events : BlocksKind::counts;
}

void check_options(const BlocksOptions& options, BlocksKind kind) {
  if (options.resolution && kind != BlocksKind::events) {
    throw InputError("a resolution applies to events alone");
  }
  if (options.resolution && !(*options.resolution >= 0 && *options.resolution <= 1e100)) {
    throw InputError(
        fmt::format("the resolution must be from 0 to 1e100, not {}", *options.resolution));
  }
  if (!(options.p0 > 0 && options.p0 < 1)) {
    throw InputError(fmt::format("p0 must be strictly between 0 and 1, not {}", options.p0));
  }
  if (options.penalty && !(*options.penalty > 0 && *options.penalty <= 1e12)) {
    throw InputError(
        fmt::format("the penalty must be positive and at most 1e12, not {}", *options.penalty));
  }
}

/// Scargle et al. (2013), equation 21, in its corrected form.
double penalty_for(double p0, std::size_t cells) {
  return 4 - std::log(73.53 * p0) + 0.478 * std::log(static_cast<double>(cells));
}

/// In units that make the mean rate 1, the costs stay small, and so do their rounding errors.
double use_mean_rate_as_unit(std::vector<RateBlock>& cells) {
  RateBlock all;
  for (const RateBlock& cell : cells) all.add(cell);
  const double unit = std::exp2(std::round(std::log2(all.exposure / std::max(all.count, 1.0))));
  for (RateBlock& cell : cells) cell.exposure /= unit;
  return unit;
}

/// Fills in the edges, and calls `report(block, first cell, end)` for each block.
template <class Block, class Report>
void divide(const Cells<Block>& cells, Blocks& result, Report report) {
  if (result.p0) result.penalty = penalty_for(*result.p0, cells.data.size());
  const auto starts = histogram::best_partition<Block>(cells.data, result.penalty);
  for (const std::size_t start : starts) result.edges.push_back(cells.edges[start]);
  for (std::size_t k = 0; k + 1 < starts.size(); ++k) {
    Block block;
    for (std::size_t i = starts[k]; i < starts[k + 1]; ++i) block.add(cells.data[i]);
    report(block, starts[k], starts[k + 1]);
  }
}

void divide_rates(Cells<RateBlock> cells, Blocks& result) {
  const double unit = use_mean_rate_as_unit(cells.data);
  divide(cells, result, [&](const RateBlock& block, std::size_t /*first*/, std::size_t /*end*/) {
    histogram::add_rate(result, block.count, block.exposure * unit);
  });
}

void divide_levels(const Cells<LevelBlock>& cells, const Axis& axis, Blocks& result) {
  divide(cells, result, [&](const LevelBlock& block, std::size_t first, std::size_t end) {
    result.counts.push_back(0);
    for (std::size_t i = first; i < end; ++i) result.counts.back() += axis.ties[i].rows;
    result.heights.push_back(block.mean);
    result.errors.push_back(1 / std::sqrt(block.weight));
  });
}

}  // namespace

Blocks blocks(const Table& table, const BlocksColumns& columns, const BlocksOptions& options) {
  const Stopwatch stopwatch;
  Blocks result;
  result.kind = kind_of(columns);
  check_options(options, result.kind);
  std::vector<std::size_t> used{column_named(table, columns.column)};
  for (const std::string& name : {columns.counts, columns.width, columns.values, columns.error}) {
    if (!name.empty()) used.push_back(column_named(table, name));
  }
  if (used.size() > 1) result.measured = table.columns()[used[1]].name();
  const Axis axis = histogram::read_axis(table, used, result);
  result.penalty = options.penalty.value_or(0);
  if (!options.penalty) result.p0 = options.p0;

  if (result.kind == BlocksKind::events) {
    divide_rates(histogram::event_cells(axis, options.resolution, result), result);
  } else if (result.kind == BlocksKind::counts) {
    const auto widths = used.size() > 2 ? std::optional(used[2]) : std::nullopt;
    divide_rates(histogram::count_cells(table, used[0], used[1], widths, axis, result), result);
  } else {
    divide_levels(histogram::measurement_cells(table, used[0], used[1], used[2], axis, result.rows),
                  axis, result);
  }
  result.seconds = stopwatch.seconds();
  return result;
}

Blocks blocks(const BlocksData& data, const BlocksOptions& options) {
  std::vector<Column> columns;
  const auto add = [&](const std::string& name, std::span<const double> numbers) {
    if (numbers.empty() && !columns.empty()) return std::string();
    columns.emplace_back(name, std::vector(numbers.begin(), numbers.end()));
    return name;
  };
  const BlocksColumns names{add("x", data.column), add("counts", data.counts),
                            add("width", data.width), add("values", data.values),
                            add("error", data.error)};
  return blocks(Table("data", std::move(columns)), names, options);
}

}  // namespace kilochain
