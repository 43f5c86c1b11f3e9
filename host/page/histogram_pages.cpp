// The pages of Bayesian blocks and of Knuth's rule. For events, each shows the other's bins too.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "host/page/colours.hpp"
#include "host/page/pages.hpp"
#include "host/page/views.hpp"
#include "host/plot/sample.hpp"
#include "host/report/numbers.hpp"

namespace kilochain::page {
namespace {

constexpr std::size_t most_points_shown = 1500;

plot::Numbers used_cells(const Table& table, const std::string& column, const Rows& rows) {
  const std::span<const double> cells = table.columns()[*table.find_column(column)].numbers();
  plot::Numbers used;
  for (const std::size_t row : rows.used) used.push_back(cells[row]);
  return used;
}

/// Nothing if these values are beyond that method, as the one that was asked for may not be.
template <class Method>
auto if_possible(Method method) -> std::optional<decltype(method())> {
  try {
    return method();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

plot::Layer knuth_bars(const KnuthBins& bins, const plot::Steps& steps) {
  return plot::bars(steps, {data_colour, "Knuth's rule: " + counted(bins.heights.size(), "bin")});
}

plot::Layer blocks_line(const Blocks& blocks, const plot::Steps& steps) {
  return plot::line(steps.x, steps.y,
                    {result_colour, counted(blocks.heights.size(), "Bayesian block"), 1, 2});
}

/// For positive values that span many powers of ten, where a linear axis would show one spike.
plot::Panel logarithmic_panel(const std::string& column, const Blocks& blocks,
                              const std::optional<KnuthBins>& bins) {
  const plot::Interval rates = plot::extent(blocks.heights);
  plot::Panel panel{.x = {column, plot::extent(blocks.edges), "log"},
                    .y = {"Rows per unit", {rates.low / 3, 3 * rates.high}, "log"}};
  const auto steps_of = [&](const Histogram& histogram) {
    return plot::steps(histogram.edges, histogram.heights, panel.x.range, /*logarithmic=*/true);
  };
  if (bins) {
    plot::Layer& bars = panel.layers.emplace_back(knuth_bars(*bins, steps_of(*bins)));
    for (plot::Numbers* ends : {&bars.y, &bars.y2}) {
      for (double& end : *ends) end = std::max(end, panel.y.range.low);
    }
  }
  panel.layers.push_back(blocks_line(blocks, steps_of(blocks)));
  return panel;
}

Figure events_figure(const plot::Numbers& values, const std::string& column,
                     const std::optional<Blocks>& blocks, const std::optional<KnuthBins>& bins) {
  std::vector<plot::Panel> panels;
  for (const plot::Interval view : plot::Sample(values).views()) {
    plot::Panel& panel = panels.emplace_back();
    panel.title = view_title(values, view);
    panel.x = {column, view.padded(0.02)};
    const plot::Interval drawn = view.padded(0.5);
    if (bins)
      panel.layers.push_back(knuth_bars(*bins, plot::steps(bins->edges, bins->heights, drawn)));
    if (blocks) {
      panel.layers.push_back(
          blocks_line(*blocks, plot::steps(blocks->edges, blocks->heights, drawn)));
    }
    panel.y = {"Rows per unit", {0, 1.06 * plot::highest(panel)}};
  }
  if (panels.size() > 1 && blocks && blocks->edges.front() > 0 &&
      blocks->edges.back() > 100 * blocks->edges.front()) {
    panels.front() = logarithmic_panel(column, *blocks, bins);
  }
  return {"histogram", "The histograms",
          "Knuth's rule takes the most probable number of equal bins. Bayesian blocks change only "
          "where the rate does.",
          chart_json(plot::stacked(panels))};
}

/// The measurements with their errors, or each bin's rate.
void add_blocks_data(plot::Panel& panel, const Blocks& blocks, const Table& table,
                     const BlocksColumns& columns) {
  const auto cells = [&](const std::string& column) {
    return plot::thinned(used_cells(table, column, blocks.rows), most_points_shown);
  };
  const plot::Numbers x = cells(columns.column);
  const bool are_counts = blocks.kind == BlocksKind::counts;
  plot::Numbers y = cells(are_counts ? columns.counts : columns.values);
  if (are_counts) {
    const plot::Numbers all = used_cells(table, columns.column, blocks.rows);
    const plot::Numbers widths = columns.width.empty()
                                     ? plot::Numbers(x.size(), plot::Sample(all, all.size()).step())
                                     : cells(columns.width);
    std::ranges::transform(y, widths, y.begin(), std::divides());
  } else if (!columns.error.empty()) {
    const plot::Numbers errors = cells(columns.error);
    plot::Layer bars =
        plot::segments(x, y, x, y, {.colour = guide_colour, .opacity = 0.5, .size = 1});
    std::ranges::transform(y, errors, bars.y.begin(), std::plus());
    std::ranges::transform(y, errors, bars.y2.begin(), std::minus());
    panel.layers.push_back(bars);
  }
  const std::size_t rows = blocks.rows.used.size();
  const std::string legend =
      x.size() < rows ? fmt::format("{} of {}", with_commas(x.size()), counted(rows, "row"))
                      : "Data";
  panel.layers.push_back(plot::dots(x, y, {guide_colour, legend, 1, x.size() > 300 ? 1.3 : 2.2}));
}

Figure levels_figure(const Blocks& blocks, const Table& table, const BlocksColumns& columns) {
  const plot::Interval view = plot::extent(blocks.edges);
  plot::Panel panel{.x = {blocks.column, view.padded(0.02)}};
  add_blocks_data(panel, blocks, table, columns);
  panel.layers.push_back(blocks_line(blocks, plot::steps(blocks.edges, blocks.heights, view)));
  plot::Numbers heights;
  for (const plot::Layer& layer : panel.layers) {
    heights.insert(heights.end(), layer.y.begin(), layer.y.end());
    heights.insert(heights.end(), layer.y2.begin(), layer.y2.end());
  }
  const bool are_counts = blocks.kind == BlocksKind::counts;
  panel.y = {are_counts ? fmt::format("{} per unit", blocks.measured) : blocks.measured,
             plot::extent(heights).padded(0.05)};
  return {"histogram", "The blocks", "The line changes only where the data demand it.",
          chart_json(plot::Chart{{panel}})};
}

Figure bin_count_figure(const KnuthBins& bins) {
  plot::Layer curve = plot::line({}, {}, {.colour = guide_colour, .size = 1.2});
  for (const BinCountScore& score : bins.curve) {
    curve.x.push_back(static_cast<double>(score.bins));
    curve.y.push_back(score.log_posterior);
  }
  const auto best = static_cast<double>(bins.heights.size());
  // Far too many bins score so badly that they would flatten the peak.
  const double lowest =
      std::max(plot::extent(curve.y).low, -std::max(bins.log_posterior / 4, 20.0));
  const plot::Panel panel{
      .height = 240,
      .x = {"Bins", {0.9, 1.1 * std::max(plot::extent(curve.x).high, best)}, "log"},
      .y = {"ln odds against one bin", plot::Interval{lowest, bins.log_posterior}.padded(0.08)},
      .layers = {curve, plot::dots({best}, {bins.log_posterior}, {result_colour, "Best", 1, 4.5})}};
  return {"bins", "The number of bins", "Knuth's posterior, at counts that the search tried.",
          chart_json(plot::Chart{{panel}})};
}

std::string blocks_answer(const Blocks& blocks) {
  const std::string what = blocks.kind == BlocksKind::measurements ? "level" : "rate";
  if (blocks.heights.size() == 1) {
    return fmt::format("The {} shows no change along {}: one block holds all {}.", what,
                       blocks.column, counted(blocks.rows.used.size(), "row"));
  }
  return fmt::format("The {} changes {} along {}, which divides {} into {}.", what,
                     counted(blocks.heights.size() - 1, "time"), blocks.column,
                     counted(blocks.rows.used.size(), "row"),
                     counted(blocks.heights.size(), "block"));
}

}  // namespace

Page blocks_page(const Blocks& result, const Table& table, const BlocksColumns& columns) {
  Page page{.title = "Bayesian blocks of " + file_name(table.name()),
            .answer = {blocks_answer(result)},
            .warnings = result.warnings,
            .summary = blocks_text(result)};
  if (result.p0) {
    page.answer.push_back(fmt::format(
        "The penalty on a block is meant to give a false change a chance of {}.", *result.p0));
  }
  if (result.kind != BlocksKind::events) {
    page.figures = {levels_figure(result, table, columns)};
    return page;
  }
  const plot::Numbers values = used_cells(table, result.column, result.rows);
  page.figures = {
      events_figure(values, result.column, result, if_possible([&] { return knuth(values); }))};
  return page;
}

Page knuth_page(const KnuthBins& result, const Table& table) {
  const plot::Numbers values = used_cells(table, result.column, result.rows);
  Page page{.title = "Knuth's histogram of " + file_name(table.name()),
            .answer = {fmt::format(
                "The most probable histogram of {} in {} has {}, each {:.4g} wide.", result.column,
                counted(values.size(), "row"), counted(result.heights.size(), "bin"),
                result.edges[1] - result.edges[0])},
            .trustworthy = result.complete,
            .warnings = result.warnings,
            .summary = knuth_text(result)};
  if (!result.complete) {
    page.answer.insert(page.answer.begin(),
                       "The search was cut short, so another count may be better.");
  }
  page.figures = {events_figure(values, result.column,
                                if_possible([&] { return blocks(BlocksData{values}); }), result),
                  bin_count_figure(result)};
  return page;
}

}  // namespace kilochain::page
