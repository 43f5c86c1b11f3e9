#include "host/page/log_scale.hpp"

#include <algorithm>
#include <cmath>

namespace kilochain::page {
namespace {

FittedDensity density_of_logarithm(FittedDensity density) {
  const auto first = std::ranges::upper_bound(density.x, 0) - density.x.begin();
  density.x.erase(density.x.begin(), density.x.begin() + first);
  const auto convert = [&](plot::Numbers& heights) {
    heights.erase(heights.begin(), heights.begin() + first);
    std::ranges::transform(heights, density.x, heights.begin(), std::multiplies());
  };
  convert(density.mean);
  std::ranges::for_each(density.quantiles, convert);
  std::ranges::for_each(density.components, convert);
  for (double& x : density.x) x = std::log(x);
  return density;
}

}  // namespace

std::optional<Observed> logarithms_of(const Observed& observed, const Result& result) {
  const auto reported = std::ranges::find_if(
      result.predictions.observed, [](const Observed& o) { return o.components > 0 && o.per_row; });
  const auto is_lognormal = [](const Component& each) { return each.family == "lognormal"; };
  if (std::to_address(reported) != &observed || std::ranges::min(observed.values) <= 0 ||
      !std::ranges::all_of(result.components, is_lognormal)) {
    return std::nullopt;
  }
  Observed logarithms;
  logarithms.name = observed.name;
  logarithms.components = observed.components;
  logarithms.counts = observed.counts;
  for (const double value : observed.values) logarithms.values.push_back(std::log(value));
  if (observed.density) logarithms.density = density_of_logarithm(*observed.density);
  return logarithms;
}

plot::Panel on_log_axis(plot::Panel panel) {
  panel.x.scale = "log";
  panel.x.range = {std::exp(panel.x.range.low), std::exp(panel.x.range.high)};
  for (plot::Layer& layer : panel.layers) {
    for (double& x : layer.x) x = std::exp(x);
  }
  if (panel.y.title == "Density") panel.y.title = "Density of the logarithm";
  return panel;
}

}  // namespace kilochain::page
