#include "host/page/data_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "host/page/cluster_figure.hpp"
#include "host/page/colours.hpp"
#include "host/page/log_scale.hpp"
#include "host/page/views.hpp"
#include "host/plot/sample.hpp"
#include "host/report/numbers.hpp"

namespace kilochain::page {
namespace {

using plot::Numbers;

constexpr std::size_t most_observed_shown = 4;
constexpr std::size_t most_data_bins = 90;
constexpr std::size_t most_rows_as_dots = 300;
constexpr std::size_t uncertain_rows_shown = 10;

plot::Style component_style(std::size_t component) {
  return {.colour = plot::series_colour(component),
          .legend = fmt::format("Component {}", component)};
}

void add_rival_curves(plot::Panel& panel, const Observed& observed, const Rivals& rivals) {
  // Their colours follow the components'.
  std::size_t series = std::max(observed.components, 1);
  for (const ComparedModel* rival : rivals.others) {
    for (const Observed& other : rival->fit.predictions.observed) {
      if (other.name != observed.name || !other.density) continue;
      panel.layers.push_back(
          plot::line(other.density->x, other.density->mean,
                     {.colour = plot::series_colour(series++), .legend = rival->name, .size = 2}));
    }
  }
}

/// A tick for each value, since a lone one makes a bar too low to see.
void add_rug(plot::Panel& panel, const Numbers& values) {
  const Numbers tops(values.size(), 0.035 * panel.y.range.high);
  panel.layers.push_back(plot::segments(values, Numbers(values.size()), values, tops,
                                        {.colour = ink_colour, .opacity = 0.6, .size = 1}));
}

Numbers densities_in(const plot::Bins& bins, const Observed& observed) {
  Numbers heights(bins.count);
  double total = 0;
  for (std::size_t row = 0; row < observed.values.size(); ++row) {
    const double count = observed.counts.empty() ? 1 : observed.counts[row];
    total += count;
    if (bins.range.holds(observed.values[row])) heights[bins.of(observed.values[row])] += count;
  }
  for (double& height : heights) height /= total * bins.width();
  return heights;
}

plot::Panel density_panel(const Observed& observed, const plot::Sample& sample, plot::Interval view,
                          const Rivals& rivals) {
  const FittedDensity& fitted = *observed.density;
  const auto rows = static_cast<double>(observed.values.size());
  const plot::Bins bins = plot::bins_for(sample, view, observed.values.size(), most_data_bins);
  const Numbers heights = densities_in(bins, observed);
  plot::Panel panel{.title = view_title(observed.values, view),
                    .x = {.title = observed.name, .whole = observed.discrete},
                    .y = {observed.discrete ? "Probability" : "Density"}};
  const plot::Interval wide = bins.range.padded(std::clamp(2 / rows, 0.03, 0.5));
  const plot::Interval known = plot::extent(fitted.x);
  panel.x.range = {std::min(std::max(wide.low, known.low), bins.range.low),
                   std::max(std::min(wide.high, known.high), bins.range.high)};
  panel.layers.push_back(plot::bars(plot::steps(bins.edges(), heights, bins.range),
                                    {.colour = data_colour, .legend = "Data"}));
  const double tallest_bar = plot::highest(panel);
  const bool is_mixture = fitted.components.size() > 1;
  const char* colour = is_mixture ? ink_colour : result_colour;
  panel.layers.push_back(plot::band(fitted.x, fitted.quantiles.front(), fitted.quantiles.back(),
                                    {.colour = colour, .legend = "95% band", .opacity = 0.25}));
  panel.layers.push_back(
      plot::line(fitted.x, fitted.mean, {.colour = colour, .legend = rivals.own_name, .size = 2}));
  for (std::size_t k = 0; is_mixture && k < fitted.components.size(); ++k) {
    panel.layers.push_back(plot::line(fitted.x, fitted.components[k], component_style(k)));
    panel.layers.back().style.dashed = true;
  }
  add_rival_curves(panel, observed, rivals);
  // A peak far thinner than a bin would flatten the histogram.
  panel.y.range = {0, 1.06 * std::min(plot::highest(panel), 3 * tallest_bar)};
  if (!observed.discrete && observed.values.size() <= most_rows_as_dots) {
    add_rug(panel, observed.values);
  }
  return panel;
}

plot::Panel dots_by_class(const Observed& observed, const Result& result, plot::Interval view) {
  const Rows& rows = result.rows;
  const plot::Interval places{static_cast<double>(rows.numbers().front()),
                              static_cast<double>(rows.numbers().back())};
  plot::Panel panel{.height = 240,
                    .title = view_title(observed.values, view),
                    .x = {.title = "Row", .range = places.padded(0.03), .whole = true},
                    .y = {observed.name, view.padded(0.08)}};
  for (std::size_t k = 0; k < result.components.size(); ++k) {
    panel.layers.push_back(plot::dots({}, {}, component_style(k)));
    panel.layers.back().style.size = 4;
  }
  for (std::size_t i = 0; i < rows.used.size(); ++i) {
    panel.layers[rows.component[i]].x.push_back(static_cast<double>(rows.numbers()[i]));
    panel.layers[rows.component[i]].y.push_back(observed.values[i]);
  }
  return panel;
}

plot::Panel bars_by_class(const Observed& observed, const Result& result,
                          const plot::Sample& sample, plot::Interval view) {
  const plot::Bins bins = plot::bins_for(sample, view, observed.values.size(), most_data_bins);
  std::vector counts(result.components.size(), Numbers(bins.count));
  for (std::size_t i = 0; i < observed.values.size(); ++i) {
    const double value = observed.values[i];
    if (bins.range.holds(value)) counts[result.rows.component[i]][bins.of(value)] += 1;
  }
  plot::Panel panel{.height = 240,
                    .title = view_title(observed.values, view),
                    .x = {observed.name, bins.range.padded(0.03)},
                    .y = {.title = "Rows", .whole = true}};
  Numbers total(bins.count);
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const plot::Steps below = plot::steps(bins.edges(), total, bins.range);
    std::ranges::transform(total, counts[k], total.begin(), std::plus());
    const plot::Steps above = plot::steps(bins.edges(), total, bins.range);
    panel.layers.push_back(plot::band(above.x, below.y, above.y, component_style(k)));
  }
  panel.y.range = {0, 1.06 * plot::highest(panel)};
  return panel;
}

Figure classes_figure(const Observed& given, const Result& result) {
  const auto logs =
      given.values.size() > most_rows_as_dots ? logarithms_of(given, result) : std::nullopt;
  const Observed& observed = logs ? *logs : given;
  const plot::Sample sample(observed.values);
  std::vector<plot::Panel> panels;
  for (const plot::Interval view : sample.views()) {
    panels.push_back(observed.values.size() <= most_rows_as_dots
                         ? dots_by_class(observed, result, view)
                         : bars_by_class(observed, result, sample, view));
    if (logs) panels.back() = on_log_axis(panels.back());
  }
  return {"classes", "The rows by class", "Each row has the colour of its most probable component.",
          chart_json(plot::stacked(panels))};
}

/// Each row's probability of a component, or with none given, of its most probable one.
Numbers row_probabilities(const Result& result, std::optional<std::size_t> component = {}) {
  const Rows& rows = result.rows;
  Numbers probabilities(rows.used.size());
  for (std::size_t i = 0; i < probabilities.size(); ++i) {
    const std::size_t k = component.value_or(rows.component[i]);
    probabilities[i] = std::fmin(rows.probabilities[i * result.components.size() + k], 1.0);
  }
  return probabilities;
}

std::vector<std::vector<std::string>> least_certain_rows(const Result& result, const Table& table,
                                                         const Observed* observed) {
  const Numbers certainty = row_probabilities(result);
  std::vector<std::size_t> order(certainty.size());
  std::iota(order.begin(), order.end(), 0);
  const auto shown = std::min<std::ptrdiff_t>(uncertain_rows_shown, std::ssize(order));
  std::ranges::partial_sort(order, order.begin() + shown, {},
                            [&](std::size_t i) { return std::pair(certainty[i], i); });
  order.resize(shown);

  std::vector<std::vector<std::string>> lines(order.size() + 1);
  const auto add_column = [&](const std::string& heading, auto cell_of) {
    lines[0].push_back(heading);
    for (std::size_t i = 0; i < order.size(); ++i) lines[i + 1].push_back(cell_of(order[i]));
  };
  const Rows& rows = result.rows;
  add_column("row", [&](std::size_t i) { return std::to_string(rows.numbers()[i]); });
  if (const Column* label = table.label_column()) {
    add_column(label->name(), [&](std::size_t i) { return label->text(rows.used[i]); });
  }
  if (observed != nullptr) {
    const Digits digits(observed->values[order[0]],
                        plot::Sample(observed->values, 1000).peak_width() / 100);
    add_column(observed->name, [&](std::size_t i) { return digits(observed->values[i]); });
  }
  add_column("component", [&](std::size_t i) { return std::to_string(rows.component[i]); });
  add_column("probability", [&](std::size_t i) { return percent(certainty[i]); });
  return lines;
}

Figure certainty_figure(const Result& result, const Table& table, const Observed* observed) {
  const bool is_pair = result.components.size() == 2;
  const plot::Bins bins{{0, 1}, 20};
  const Numbers counts =
      bins.tally(is_pair ? row_probabilities(result, 1) : row_probabilities(result));
  plot::Panel panel{
      .height = 220,
      .x = {is_pair ? "Probability of component 1" : "Probability of the most probable component"},
      .y = {.title = "Rows", .scale = "symlog", .ticks = {0}},
      .layers = {plot::bars(plot::steps(bins.edges(), counts, bins.range), {result_colour})}};
  panel.y.range = {0, 1.5 * plot::highest(panel)};
  for (int power = 0; std::pow(10, power) < panel.y.range.high; ++power) {
    panel.y.ticks.push_back(std::pow(10, power));
  }
  return {"certainty", "How certain the classes are",
          "The counts are on a logarithmic scale. The table lists the least certain rows, counted "
          "from 0; rows.csv has them all.",
          chart_json(plot::Chart{{panel}}), least_certain_rows(result, table, observed)};
}

}  // namespace

void add_density_figure(Page& page, const Result& result, const Rivals& rivals) {
  std::vector<plot::Panel> panels;
  std::size_t shown = 0;
  for (const Observed& observed : result.predictions.observed) {
    if (!observed.density || ++shown > most_observed_shown) continue;
    const auto logs = rivals.others.empty() ? logarithms_of(observed, result) : std::nullopt;
    const Observed& drawn = logs ? *logs : observed;
    const plot::Sample sample(drawn.values);
    for (const plot::Interval view : sample.views()) {
      panels.push_back(density_panel(drawn, sample, view, rivals));
      if (logs) panels.back() = on_log_axis(panels.back());
    }
  }
  if (panels.empty()) return;
  page.figures.push_back({"density", "The data and the fit",
                          "The curve is the posterior mean of the density, and the band holds 95% "
                          "of its posterior. A density that differs by row is averaged over them.",
                          chart_json(plot::stacked(panels))});
}

void add_class_figures(Page& page, const Result& result, const Table& table) {
  if (result.components.size() < 2 || result.rows.component.empty()) return;
  const std::vector<Observed>& all = result.predictions.observed;
  const auto first = std::ranges::find_if(
      all, [](const Observed& observed) { return observed.components > 0 && observed.per_row; });
  const Observed* observed = first == all.end() ? nullptr : &*first;
  if (observed != nullptr) {
    const std::optional<Figure> clusters = cluster_figure({first, all.end()}, result);
    page.figures.push_back(clusters ? *clusters : classes_figure(*observed, result));
  }
  page.figures.push_back(certainty_figure(result, table, observed));
}

}  // namespace kilochain::page
