#include "host/plot/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

namespace kilochain::plot {
namespace {

using Json = nlohmann::ordered_json;

Json layer_json(const Layer& layer) {
  const Style& style = layer.style;
  return {{"mark", layer.mark},
          {"style",
           {{"colour", style.colour},
            {"legend", style.legend},
            {"opacity", style.opacity},
            {"size", style.size},
            {"dashed", style.dashed},
            {"symbol", style.symbol}}},
          {"x", layer.x},
          {"y", layer.y},
          {"x2", layer.x2},
          {"y2", layer.y2},
          {"starts", layer.starts},
          {"text", layer.text}};
}

Json axis_json(const Axis& axis) {
  return {{"title", axis.title},     {"low", axis.range.low}, {"high", axis.range.high},
          {"scale", axis.scale},     {"whole", axis.whole},   {"numbered", axis.numbered},
          {"slanted", axis.slanted}, {"ticks", axis.ticks},   {"labels", axis.labels}};
}

Json panel_json(const Panel& panel) {
  Json layers = Json::array();
  for (const Layer& layer : panel.layers) layers.push_back(layer_json(layer));
  return {{"left", panel.left},      {"top", panel.top},           {"width", panel.width},
          {"height", panel.height},  {"title", panel.title},       {"x", axis_json(panel.x)},
          {"y", axis_json(panel.y)}, {"layers", std::move(layers)}};
}

Layer rings_layer(const char* mark, Rings rings, Style style) {
  return {.mark = mark,
          .style = std::move(style),
          .x = std::move(rings.x),
          .y = std::move(rings.y),
          .starts = std::move(rings.starts)};
}

}  // namespace

Interval Interval::padded(double share) const {
  const double margin = width() > 0 ? share * width() : low == 0 ? 1 : std::abs(low) / 10;
  return {low - margin, high + margin};
}

Interval extent(const Numbers& values) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Interval range{infinity, -infinity};
  for (const double value : values) {
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range.low <= range.high ? range : Interval{0, 0};
}

Layer line(Numbers x, Numbers y, Style style) {
  return {"line", std::move(style), std::move(x), std::move(y)};
}

Layer band(Numbers x, Numbers low, Numbers high, Style style) {
  return {"area", std::move(style), std::move(x), std::move(high), {}, std::move(low)};
}

Layer dots(Numbers x, Numbers y, Style style) {
  return {"symbol", std::move(style), std::move(x), std::move(y)};
}

Layer segments(Numbers x, Numbers y, Numbers x2, Numbers y2, Style style) {
  return {"rule", std::move(style), std::move(x), std::move(y), std::move(x2), std::move(y2)};
}

Layer notes(Numbers x, Numbers y, std::vector<std::string> text, Style style) {
  return {"text", std::move(style), std::move(x), std::move(y), {}, {}, {}, std::move(text)};
}

Layer shape(Rings rings, Style style) {
  return rings_layer("shape", std::move(rings), std::move(style));
}

Layer outline(Rings rings, Style style) {
  return rings_layer("outline", std::move(rings), std::move(style));
}

Chart stacked(std::vector<Panel> panels) {
  constexpr double gap = 90;
  for (std::size_t i = 1; i < panels.size(); ++i) {
    panels[i].top = panels[i - 1].top + panels[i - 1].height + gap;
  }
  return {std::move(panels)};
}

double highest(const Panel& panel) {
  double top = 0;
  for (const Layer& layer : panel.layers) {
    for (std::size_t i = 0; i < layer.x.size(); ++i) {
      if (panel.x.range.holds(layer.x[i]) && std::isfinite(layer.y[i])) {
        top = std::max(top, layer.y[i]);
      }
    }
  }
  return top > 0 ? top : 1;
}

std::string series_colour(std::size_t index) {
  // Okabe and Ito's palette, less its yellow and black, and then four of Tol's.
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                               "#56b4e9", "#332288", "#999933", "#882255", "#44aa99"};
  return colours[index % colours.size()];
}

Json chart_json(const Chart& chart) {
  Json panels = Json::array();
  for (const Panel& panel : chart.panels) panels.push_back(panel_json(panel));
  return {{"panels", std::move(panels)}, {"legend_inside", chart.legend_inside}};
}

}  // namespace kilochain::plot
