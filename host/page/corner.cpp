// The corner plot.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/page/colours.hpp"
#include "host/page/draw_figures.hpp"
#include "host/report/numbers.hpp"

namespace kilochain::page {
namespace {

const plot::Style exact_style{
    .colour = ink_colour, .legend = "Grid posterior", .size = 1.2, .dashed = true};
const plot::Style truth_style{.colour = truth_colour, .legend = "True value", .size = 1.4};

/// One row and one column of the plot.
struct Side {
  std::string name;
  std::span<const double> draws;
  plot::Marginal marginal;
  plot::Interval range;
  std::optional<double> truth{};
  std::optional<std::size_t> exact_axis{};  ///< 0 or 1, if the grid has it
};

Side side_of(std::size_t index, const Page& page, const Draws& draws, const Choice& choice) {
  Side side{page.quantities[index].name, draws.of[index], plot::Marginal(draws.of[index]), {}};
  side.range = side.marginal.view;
  if (const auto truth = choice.truth.find(index); truth != choice.truth.end()) {
    side.truth = truth->second;
    const double margin = 0.05 * (side.range.width() + std::abs(truth->second - side.range.low));
    if (!side.range.holds(truth->second)) {
      side.range = {std::min(side.range.low, truth->second - margin),
                    std::max(side.range.high, truth->second + margin)};
    }
  }
  const std::vector<std::size_t>& gridded = page.exact.parameters;
  if (const auto axis = std::ranges::find(gridded, index); axis != gridded.end()) {
    side.exact_axis = axis - gridded.begin();
  }
  return side;
}

std::string mean_and_sd(std::span<const double> draws) {
  const auto count = static_cast<double>(draws.size());
  const double mean = std::accumulate(draws.begin(), draws.end(), 0.0) / count;
  double squares = 0;
  for (const double draw : draws) squares += (draw - mean) * (draw - mean);
  return with_error(mean, std::sqrt(squares / (count - 1)));
}

void add_upright_truth(plot::Panel& panel, std::optional<double> truth) {
  if (!truth) return;
  panel.layers.push_back(
      plot::line({*truth, *truth}, {panel.y.range.low, panel.y.range.high}, truth_style));
}

plot::Panel marginal_panel(const Side& side, const ExactPosterior& exact, std::size_t bin_count) {
  const plot::Bins bins{side.marginal.view, bin_count};
  const double unit = 1 / (static_cast<double>(side.draws.size()) * bins.width());
  const plot::Steps steps = plot::steps(bins.edges(), bins.tally(side.draws, unit), bins.range);
  plot::Panel panel{
      .title = mean_and_sd(side.draws),
      .x = {.range = side.range},
      .layers = {plot::bars(steps, {.colour = result_colour, .opacity = 0.3}),
                 plot::line(steps.x, steps.y, {.colour = result_colour, .size = 1.2})}};
  if (const auto axis = side.exact_axis) {
    panel.layers.push_back(plot::line(exact.places[*axis], exact.densities[*axis], exact_style));
  }
  panel.y.range = {0, 1.08 * plot::highest(panel)};
  add_upright_truth(panel, side.truth);
  return panel;
}

plot::Panel pair_panel(const Side& x, const Side& y, const ExactPosterior& exact) {
  plot::Panel panel{.x = {.range = x.range}, .y = {.range = y.range}};
  const plot::Contours contours = plot::draw_contours(x.marginal, y.marginal);
  panel.layers = {plot::shape(contours[2], {"#d5e7f3", "99.7%"}),
                  plot::shape(contours[1], {"#8fc1e0", "95%"}),
                  plot::shape(contours[0], {"#2f8cc3", "68%"})};
  if (x.exact_axis && y.exact_axis) {
    for (plot::Rings rings : exact.contours) {
      if (x.exact_axis == 1) std::swap(rings.x, rings.y);
      panel.layers.push_back(plot::outline(std::move(rings), exact_style));
    }
  }
  add_upright_truth(panel, x.truth);
  if (y.truth) {
    panel.layers.push_back(
        plot::line({x.range.low, x.range.high}, {*y.truth, *y.truth}, truth_style));
  }
  return panel;
}

}  // namespace

Figure corner_figure(const Page& page, const Draws& draws, const Choice& choice) {
  std::vector<Side> sides;
  for (const std::size_t i : choice.plotted) sides.push_back(side_of(i, page, draws, choice));
  const std::size_t count = sides.size();
  const double size = std::clamp(std::round(660.0 / static_cast<double>(count)), 116.0, 250.0);
  plot::Chart chart{.panels = {}, .legend_inside = count > 1};
  for (std::size_t row = 0; row < count; ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      plot::Panel panel = row == column
                              ? marginal_panel(sides[row], page.exact, count > 3 ? 24 : 40)
                              : pair_panel(sides[column], sides[row], page.exact);
      panel.left = static_cast<double>(column) * (size + 8);
      panel.top = static_cast<double>(row) * (size + 8);
      panel.width = count == 1 ? 2 * size : size;
      panel.height = size;
      panel.x.numbered = row + 1 == count;
      panel.x.slanted = count > 1;
      if (panel.x.numbered) panel.x.title = sides[column].name;
      panel.y.numbered = column == 0 && row > 0;
      if (panel.y.numbered) panel.y.title = sides[row].name;
      chart.panels.push_back(std::move(panel));
    }
  }
  std::string caption = "Above each histogram is the mean ± sd.";
  if (count > 1)
    caption += " The shades are the smallest regions that hold those shares of the draws.";
  if (count < page.quantities.size()) {
    caption += fmt::format(" These are {} of {}; kilochain report --plot chooses others.", count,
                           counted(page.quantities.size(), "parameter"));
  }
  return {"corner", "The posterior", caption, chart_json(chart)};
}

}  // namespace kilochain::page
