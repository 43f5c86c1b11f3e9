#include "host/page/regression_figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/page/colours.hpp"
#include "host/report/numbers.hpp"

namespace kilochain::page {
namespace {

/// It takes in these values, but not the error bars, which the frame clips.
plot::Axis regression_axis(const RegressionAxis& axis, plot::Numbers values) {
  if (!axis.logarithmic) return {.title = axis.name, .range = plot::extent(values).padded(0.06)};
  for (double& value : values) value = std::log(value);
  const plot::Interval logs = plot::extent(values).padded(0.06);
  return {.title = axis.name, .range = {std::exp(logs.low), std::exp(logs.high)}, .scale = "log"};
}

/// Keeps values near the frame, and so positive on a logarithmic axis.
plot::Numbers near_frame(plot::Numbers values, const plot::Axis& axis) {
  const plot::Interval reach = axis.scale == "log"
                                   ? plot::Interval{axis.range.low / 10, axis.range.high * 10}
                                   : axis.range.padded(1);
  for (double& value : values) value = std::clamp(value, reach.low, reach.high);
  return values;
}

void add_regression_rows(plot::Panel& panel, const Regression& fit) {
  const bool crowded = fit.limits.size() > 300;
  for (const int limit : {0, 1, -1}) {
    const auto own = [&](const plot::Numbers& all) {
      plot::Numbers some;
      for (std::size_t row = 0; row < all.size(); ++row) {
        if (fit.limits[row] == limit) some.push_back(all[row]);
      }
      return some;
    };
    const plot::Numbers x = own(fit.x.values);
    const plot::Numbers y = own(fit.y.values);
    if (x.empty()) continue;
    const plot::Style bars{.colour = guide_colour, .opacity = crowded ? 0.2 : 0.45, .size = 1};
    if (fit.x.low != fit.x.high) {
      panel.layers.push_back(plot::segments(near_frame(own(fit.x.low), panel.x), y,
                                            near_frame(own(fit.x.high), panel.x), y, bars));
    }
    if (fit.y.low != fit.y.high && limit == 0) {
      panel.layers.push_back(plot::segments(x, near_frame(own(fit.y.low), panel.y), x,
                                            near_frame(own(fit.y.high), panel.y), bars));
    }
    plot::Style marks{
        .legend = "Data", .opacity = crowded ? 0.4 : 0.75, .size = crowded ? 1.6 : 2.2};
    if (limit != 0) {
      marks = {.colour = truth_colour,
               .legend = limit > 0 ? "Upper limits" : "Lower limits",
               .size = 4,
               .symbol = limit > 0 ? "triangle-down" : "triangle-up"};
    }
    panel.layers.push_back(plot::dots(x, y, marks));
  }
}

}  // namespace

void add_regression_figure(Page& page, const Result& result) {
  if (!result.predictions.regression) return;
  const Regression& fit = *result.predictions.regression;
  plot::Numbers heights = fit.y.values;
  heights.insert(heights.end(), fit.curve[2].begin(), fit.curve[2].end());
  plot::Panel panel{.height = 400,
                    .x = regression_axis(fit.x, fit.x.values),
                    .y = regression_axis(fit.y, heights)};
  add_regression_rows(panel, fit);
  panel.layers.push_back(plot::band(
      fit.curve_x, near_frame(fit.curve.front(), panel.y), near_frame(fit.curve.back(), panel.y),
      {.colour = result_colour, .legend = "95% band", .opacity = 0.25}));
  panel.layers.push_back(plot::line(fit.curve_x, near_frame(fit.curve[2], panel.y),
                                    {.colour = result_colour, .legend = "Median"}));
  std::string caption =
      fmt::format("The posterior of the centre of {}, before any cut or selection, at each {}.",
                  fit.y.name, fit.x.name);
  if (!fit.scatter[0].empty()) {
    for (const plot::Numbers& side : fit.scatter) {
      panel.layers.push_back(
          plot::line(fit.curve_x, near_frame(side, panel.y),
                     {.colour = result_colour, .legend = "Scatter", .size = 1, .dashed = true}));
    }
    caption += " The dashed lines are one scale of its distribution either side.";
  }
  if (fit.limits.size() < result.rows.used.size()) {
    caption += fmt::format(" It shows {} of the {}.", with_commas(fit.limits.size()),
                           counted(result.rows.used.size(), "row"));
  }
  page.figures.push_back({"regression", "The relation", caption, plot::chart_json({{panel}})});
}

}  // namespace kilochain::page
