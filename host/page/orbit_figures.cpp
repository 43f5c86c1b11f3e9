#include "host/page/orbit_figures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/report/numbers.hpp"

namespace kilochain::page {
namespace {

constexpr std::size_t most_coloured_groups = 8;

void add_folded_rows(plot::Panel& panel, const FoldedOrbit& orbit) {
  const std::size_t groups = orbit.group_labels.size();
  const bool coloured = groups > 1 && groups <= most_coloured_groups;
  const bool crowded = orbit.phase.size() > 150;
  plot::Numbers reach;
  for (std::size_t group = 0; group < (coloured ? groups : 1); ++group) {
    plot::Numbers x;
    plot::Numbers y;
    plot::Numbers low;
    plot::Numbers high;
    for (std::size_t row = 0; row < orbit.phase.size(); ++row) {
      if (coloured && orbit.group[row] != static_cast<int>(group)) continue;
      x.push_back(orbit.phase[row]);
      y.push_back(orbit.velocity[row]);
      low.push_back(y.back() - orbit.error[row]);
      high.push_back(y.back() + orbit.error[row]);
    }
    reach.insert(reach.end(), y.begin(), y.end());
    const std::string colour = plot::series_colour(group);
    panel.layers.push_back(plot::segments(
        x, low, x, high, {.colour = colour, .opacity = crowded ? 0.2 : 0.5, .size = 1}));
    panel.layers.push_back(plot::dots(x, y,
                                      {.colour = colour,
                                       .legend = coloured ? orbit.group_labels[group] : "",
                                       .opacity = 0.8,
                                       .size = crowded ? 1.8 : 2.6}));
  }
  for (const auto& curve : orbit.curve) reach.insert(reach.end(), curve.begin(), curve.end());
  panel.y.range = plot::extent(reach).padded(0.08);
}

plot::Panel folded_panel(const FoldedOrbit& orbit, std::size_t index) {
  plot::Panel panel{.height = 220,
                    .title = fmt::format("Orbit {}, period {:.5g}", index, orbit.period),
                    .x = {.title = "Phase from conjunction", .range = {-0.5, 0.5}},
                    .y = {.title = "Velocity"}};
  if (orbit.probability < 0.95)
    panel.title += fmt::format(" ({} of the posterior)", percent(orbit.probability));
  add_folded_rows(panel, orbit);
  panel.layers.push_back(plot::band(orbit.curve_phase, orbit.curve.front(), orbit.curve.back(),
                                    {.legend = "95% band", .opacity = 0.25}));
  panel.layers.push_back(plot::line(orbit.curve_phase, orbit.curve[2], {.legend = "Median"}));
  return panel;
}

Figure periodogram_figure(const Periodogram& periodogram) {
  const auto peak = std::ranges::max_element(periodogram.gain);
  const double period = periodogram.period[peak - periodogram.gain.begin()];
  const plot::Interval periods = plot::extent(periodogram.period);
  const double level = periodogram.false_alarm_gain;
  const plot::Panel panel{
      .height = 240,
      .x = {.title = "Period", .range = periods, .scale = "log"},
      .y = {.title = "Gain in ln L", .range = {0, 1.15 * std::max(*peak, level)}},
      .layers = {plot::line(periodogram.period, periodogram.gain,
                            {.colour = plot::series_colour(0), .size = 1}),
                 plot::line({periods.low, periods.high}, {level, level},
                            {.legend = "1% false alarms", .size = 1, .dashed = true}),
                 plot::notes({period}, {*peak}, {fmt::format("{:.5g}", period)}, {})}};
  return {
      "periodogram", "What the orbits leave",
      fmt::format("The gain in log likelihood from a sinusoid of each period, added to the "
                  "likeliest draw. The highest peak, at {:.5g}, is {} the level that white noise "
                  "passes once in 100 times.",
                  period, *peak > level ? "above" : "below"),
      plot::chart_json({{panel}})};
}

}  // namespace

void add_orbit_figures(Page& page, const Predictions& predictions) {
  if (!predictions.residual_periodogram) return;
  std::vector<plot::Panel> panels;
  for (const FoldedOrbit& orbit : predictions.orbits)
    panels.push_back(folded_panel(orbit, panels.size()));
  page.figures.push_back({"orbits", "The orbits",
                          "The velocities less all else in the likeliest draw, folded on each "
                          "period. The bars are the likelihood's scale, with any jitter.",
                          plot::chart_json(plot::stacked(std::move(panels)))});
  page.figures.push_back(periodogram_figure(*predictions.residual_periodogram));
}

}  // namespace kilochain::page
