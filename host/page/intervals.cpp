// The intervals of parameters that have too many elements for a corner plot.
#include <algorithm>
#include <array>

#include "host/page/colours.hpp"
#include "host/page/draw_figures.hpp"

namespace kilochain::page {
namespace {

constexpr std::size_t fewest_elements = 5;
constexpr std::size_t most_elements_named = 30;
constexpr std::size_t most_elements_shown = 1000;
constexpr std::size_t most_interval_panels = 4;

/// Of the quantities from `first`, which share a base.
plot::Panel intervals_panel(std::size_t first, std::size_t count, const Page& page,
                            const Draws& draws, const Choice& choice) {
  const bool named = count <= most_elements_named;
  const auto length = static_cast<double>(count);
  plot::Panel panel{.height = 240, .y = {page.quantities[first].base}};
  panel.x = {.title = named ? "" : "Element",
             .range = plot::Interval{-0.5, length - 0.5}.padded(0.01),
             .whole = true};
  plot::Numbers places;
  std::array<plot::Numbers, quantile_percents.size()> quantiles;
  plot::Layer truths = plot::dots({}, {}, {truth_colour, "True value"});
  const std::size_t shown = std::min(count, most_elements_shown);
  for (std::size_t i = 0; i < shown; ++i) {
    const std::size_t element = i * count / shown;
    places.push_back(static_cast<double>(element));
    const plot::Sample sample(draws.of[first + element], named ? 30'000 : 2000);
    for (std::size_t k = 0; k < quantiles.size(); ++k) {
      quantiles[k].push_back(sample.quantile(quantile_percents[k] / 100));
    }
    if (const auto truth = choice.truth.find(first + element); truth != choice.truth.end()) {
      truths.x.push_back(places.back());
      truths.y.push_back(truth->second);
    }
    if (!named) continue;
    panel.x.ticks.push_back(places.back());
    panel.x.labels.push_back(page.quantities[first + element].place);
    panel.x.slanted |= panel.x.labels.back().size() * count > 80;
  }
  const double thick = std::clamp(0.7 * panel.width / static_cast<double>(shown), 0.6, 6.0);
  const double radius = std::max(0.6 * thick, 1.2);
  truths.style.size = radius;
  panel.layers = {
      plot::segments(places, quantiles[0], places, quantiles[4],
                     {.colour = "#8fc1e0", .legend = "95%", .size = std::min(thick, 2.5)}),
      plot::segments(places, quantiles[1], places, quantiles[3],
                     {.colour = "#2f8cc3", .legend = "68%", .size = thick}),
      plot::dots(places, quantiles[2], {.legend = "Median", .size = radius})};
  plot::Numbers ends = truths.y;
  for (const plot::Numbers& level : quantiles) ends.insert(ends.end(), level.begin(), level.end());
  panel.y.range = plot::extent(ends).padded(0.06);
  if (!truths.x.empty()) panel.layers.push_back(truths);
  return panel;
}

}  // namespace

std::optional<Figure> intervals_figure(const Page& page, const Draws& draws, const Choice& choice) {
  std::vector<plot::Panel> panels;
  const std::vector<Quantity>& all = page.quantities;
  for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
    while (end < all.size() && all[end].base == all[first].base) ++end;
    if (end - first < fewest_elements || panels.size() == most_interval_panels) continue;
    panels.push_back(intervals_panel(first, end - first, page, draws, choice));
  }
  if (panels.empty()) return std::nullopt;
  return Figure{"intervals", "Element by element",
                "The posterior's central intervals, for parameters with many elements.",
                chart_json(plot::stacked(panels))};
}

}  // namespace kilochain::page
