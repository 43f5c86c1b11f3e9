#include "host/page/evidence_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/page/colours.hpp"
#include "host/report/numbers.hpp"

namespace kilochain::page {
namespace {

/// Linear while the values are within 20 of zero, and beyond that logarithmic away from it.
plot::Axis log_odds_axis(std::string title, plot::Interval values) {
  const double size = std::max(-values.low, values.high);
  if (size < 20) return {std::move(title), values.padded(0.14)};
  const auto squeezed = [](double y) { return std::copysign(std::log1p(std::abs(y)), y); };
  const auto stretched = [](double y) { return std::copysign(std::expm1(std::abs(y)), y); };
  const plot::Interval ends =
      plot::Interval{squeezed(values.low), squeezed(values.high)}.padded(0.12);
  plot::Axis axis{.title = std::move(title),
                  .range = {stretched(ends.low), stretched(ends.high)},
                  .scale = "symlog",
                  .ticks = {0}};
  for (int power = 0; std::pow(10, power) < 10 * size; ++power) {
    for (const double first_digit : {-3, -1, 1, 3}) {
      const double tick = first_digit * std::pow(10, power);
      if (axis.range.holds(tick)) axis.ticks.push_back(tick);
    }
  }
  std::ranges::sort(axis.ticks);
  return axis;
}

/// Points with error bars.
struct Series {
  plot::Numbers x, y, low, high;

  /// An unknown value is left out.
  void add(double at, Uncertain number) {
    if (!std::isfinite(number.value)) return;
    x.push_back(at);
    y.push_back(number.value);
    low.push_back(number.value - number.error);
    high.push_back(number.value + number.error);
  }

  void draw_on(plot::Panel& panel, bool joined) const {
    if (joined) panel.layers.push_back(plot::line(x, y, {result_colour}));
    panel.layers.push_back(plot::segments(x, low, x, high, {result_colour}));
    panel.layers.push_back(plot::dots(x, y, {.colour = result_colour, .size = 4}));
  }
};

struct Candidate {
  std::string name;
  Uncertain log_evidence;
  double probability = 0;  ///< NaN if it is not known
};

void add_evidence_figure(Page& page, const std::vector<Candidate>& candidates, plot::Axis axis,
                         bool joined) {
  double best = std::nan("");
  for (const Candidate& candidate : candidates)
    best = std::fmax(best, candidate.log_evidence.value);
  if (std::isnan(best)) return;
  Series series;
  std::vector<std::string> probabilities;
  for (const auto& [name, evidence, probability] : candidates) {
    axis.ticks.push_back(static_cast<double>(axis.ticks.size()));
    axis.labels.push_back(name);
    if (!std::isfinite(evidence.value)) continue;
    series.add(axis.ticks.back(), {evidence.value - best, evidence.error});
    // Rounding to 0 or 1 would claim a certainty that no finite odds give.
    probabilities.push_back(
        std::isnan(probability) ? "" : percent(std::clamp(probability, 1e-9, 1 - 1e-9)));
  }
  axis.range = {-0.5, axis.ticks.back() + 0.5};
  plot::Panel panel{.width = std::clamp(130.0 * axis.range.width(), 400.0, 640.0),
                    .height = 260,
                    .x = std::move(axis),
                    .y = log_odds_axis("ln Z, less the highest", plot::extent(series.y))};
  series.draw_on(panel, joined);
  panel.layers.push_back(plot::notes(series.x, series.y, probabilities, {ink_colour}));
  page.figures.push_back({"evidence", "The evidence",
                          "Percentages are posterior probabilities, if all were equally probable "
                          "beforehand. Bars are standard errors, and often hidden by the dots. An "
                          "unresolved evidence has no dot.",
                          chart_json(plot::Chart{{panel}})});
}

Figure odds_figure(const Comparison& comparison) {
  Series series;
  for (const SequentialStep& step : comparison.sequence) {
    series.add(static_cast<double>(step.rows), step.log_odds);
  }
  const auto rows = static_cast<double>(comparison.sequence.back().rows);
  const auto first = static_cast<double>(comparison.sequence.front().rows);
  const plot::Interval odds = plot::extent(series.y);
  plot::Panel panel{
      .title = fmt::format("{} against {}", comparison.models[comparison.leader].name,
                           comparison.models[comparison.runner_up].name),
      .x = {.title = "Rows", .range = {0, 1.03 * rows}, .whole = true},
      .y = log_odds_axis("ln odds", {std::min(odds.low, 0.0), std::max(odds.high, 1.0)})};
  if (rows > 100 * first) panel.x = {"Rows", {first / 1.2, rows * 1.2}, "log"};
  const plot::Numbers across{panel.x.range.low, panel.x.range.high};
  for (const auto& [level, name, opacity] :
       {std::tuple{5.0, "Strong", 0.12}, {3.0, "Positive", 0.24}, {1.0, "Bare mention", 0.4}}) {
    panel.layers.push_back(
        plot::band(across, {-level, -level}, {level, level},
                   {.colour = guide_colour, .legend = name, .opacity = opacity}));
  }
  panel.layers.push_back(plot::line(across, {0, 0}, {.colour = ink_colour, .size = 0.8}));
  series.draw_on(panel, /*joined=*/true);
  return {"odds", "The odds as rows are added",
          "Each dot weighs the models on the first rows alone. The shades are the grades of Kass "
          "and Raftery; beyond them, the evidence is very strong.",
          chart_json(plot::Chart{{panel}})};
}

}  // namespace

void add_comparison_figures(Page& page, const Comparison& comparison) {
  std::vector<Candidate> candidates;
  for (const ComparedModel& model : comparison.models) {
    candidates.push_back({model.name, model.log_evidence, model.probability});
  }
  add_evidence_figure(page, candidates, {.title = "Model", .slanted = candidates.size() > 4},
                      /*joined=*/false);
  if (!comparison.sequence.empty()) page.figures.push_back(odds_figure(comparison));
}

void add_counts_figure(Page& page, const MixtureChoice& choice) {
  std::vector<Candidate> candidates;
  for (const MixtureFit& fit : choice.fits) {
    const auto& evidence = fit.result.log_evidence;
    candidates.push_back(
        {std::to_string(fit.components),
         fit.probability ? Uncertain{*evidence->value, evidence->error} : Uncertain{},
         fit.probability.value_or(std::nan(""))});
  }
  add_evidence_figure(page, candidates, {"Components"}, /*joined=*/true);
}

}  // namespace kilochain::page
