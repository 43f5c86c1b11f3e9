#include "host/page/cluster_figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/report/numbers.hpp"

namespace kilochain::page {
namespace {

constexpr std::size_t most_cluster_axes = 4;
constexpr std::size_t most_cluster_dots = 6000;
constexpr int ellipse_corners = 96;

/// Two quantities, and the places of their means, sds and correlation among the arguments.
struct Plane {
  std::size_t x;
  std::size_t y;
  std::size_t dimension;

  std::size_t correlation() const {
    return 2 * dimension + x * (2 * dimension - x - 3) / 2 + y - 1;
  }
};

/// The ellipse that holds `share` of the component has radius sqrt(-2 log(1 - share)) in its sds.
plot::Layer ellipse(const Component& component, const Plane& plane, double share,
                    plot::Style style) {
  const auto median = [&](std::size_t which) {
    return component.arguments[which].estimate.quantiles[quantile_percents.size() / 2];
  };
  const double radius = std::sqrt(-2 * std::log1p(-share));
  const double lag = std::acos(median(plane.correlation()));
  plot::Layer layer = plot::line({}, {}, std::move(style));
  for (int corner = 0; corner <= ellipse_corners; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / ellipse_corners;
    layer.x.push_back(median(plane.x) +
                      radius * median(plane.dimension + plane.x) * std::cos(angle));
    layer.y.push_back(median(plane.y) +
                      radius * median(plane.dimension + plane.y) * std::cos(angle - lag));
  }
  return layer;
}

plot::Panel plane_panel(std::span<const Observed> observed, const Result& result,
                        const Plane& plane) {
  const Observed& x = observed[plane.x];
  const Observed& y = observed[plane.y];
  const std::size_t rows = x.values.size();
  const std::size_t shown = std::min(rows, most_cluster_dots / (plane.dimension - 1));
  plot::Panel panel{.x = {x.name, plot::extent(x.values).padded(0.08)},
                    .y = {y.name, plot::extent(y.values).padded(0.08)}};
  for (std::size_t k = 0; k < result.components.size(); ++k) {
    panel.layers.push_back(plot::dots({}, {},
                                      {.colour = plot::series_colour(k),
                                       .legend = fmt::format("Component {}", k),
                                       .opacity = shown > 500 ? 0.45 : 0.7,
                                       .size = shown > 500 ? 1.8 : 3}));
  }
  for (std::size_t i = 0; i < shown; ++i) {
    const std::size_t row = i * rows / shown;
    panel.layers[result.rows.component[row]].x.push_back(x.values[row]);
    panel.layers[result.rows.component[row]].y.push_back(y.values[row]);
  }
  for (std::size_t k = 0; k < result.components.size(); ++k) {
    const std::string colour = plot::series_colour(k);
    panel.layers.push_back(
        ellipse(result.components[k], plane, 0.68, {.colour = colour, .size = 2}));
    panel.layers.push_back(
        ellipse(result.components[k], plane, 0.95, {.colour = colour, .dashed = true}));
  }
  return panel;
}

}  // namespace

std::optional<Figure> cluster_figure(std::span<const Observed> observed, const Result& result) {
  if (result.components[0].family != "multi_normal") return std::nullopt;
  const auto dimension = static_cast<std::size_t>(std::ranges::count_if(
      result.components[0].arguments,
      [](const NamedEstimate& argument) { return argument.name.starts_with("mean["); }));
  const std::size_t axes = std::min(dimension, most_cluster_axes);
  const double width = std::round(640.0 / static_cast<double>(axes - 1));
  const double height = std::min(width, 460.0);
  plot::Chart chart;
  for (std::size_t y = 1; y < axes; ++y) {
    for (std::size_t x = 0; x < y; ++x) {
      plot::Panel& panel =
          chart.panels.emplace_back(plane_panel(observed, result, {x, y, dimension}));
      panel.left = static_cast<double>(x) * (width + 8);
      panel.top = static_cast<double>(y - 1) * (height + 8);
      panel.width = width;
      panel.height = height;
      panel.x.numbered = y + 1 == axes;
      panel.y.numbered = x == 0;
      if (!panel.x.numbered) panel.x.title.clear();
      if (!panel.y.numbered) panel.y.title.clear();
    }
  }
  std::string caption =
      "Each row has the colour of its most probable component. The ellipses hold 68% and 95% of "
      "each component, before any errors of measurement.";
  if (const std::size_t most = most_cluster_dots / (dimension - 1);
      result.rows.used.size() > most) {
    caption += fmt::format(" The dots are {} of the rows, evenly spaced.", with_commas(most));
  }
  if (axes < dimension) caption += fmt::format(" These are {} quantities of {}.", axes, dimension);
  return Figure{"classes", "The rows by class", caption, chart_json(chart)};
}

}  // namespace kilochain::page
