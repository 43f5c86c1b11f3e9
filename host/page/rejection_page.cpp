// The page of rejection sampling.
#include <fmt/core.h>

#include <algorithm>

#include "host/page/colours.hpp"
#include "host/page/pages.hpp"
#include "host/plot/sample.hpp"
#include "host/report/numbers.hpp"

namespace kilochain::page {
namespace {

Figure rejection_figure(const Rejection& result) {
  const RejectionCurves& curves = result.curves;
  const plot::Interval view = plot::extent(curves.x);
  plot::Panel panel{.x = {.title = "Value", .range = view.padded(0.03), .whole = result.discrete},
                    .y = {result.discrete ? "Probability" : "Density"}};
  if (const std::size_t count = result.draws.size(); count > 0) {
    const plot::Bins bins = plot::bins_for(plot::Sample(result.draws), view, count, 60);
    const plot::Numbers heights =
        bins.tally(result.draws, 1 / (static_cast<double>(count) * bins.width()));
    panel.layers.push_back(plot::bars(plot::steps(bins.edges(), heights, bins.range),
                                      {data_colour, "Accepted draws"}));
  }
  // An envelope far above the target, or a pole, would flatten the histogram.
  const double ceiling =
      2.5 * (panel.layers.empty() ? plot::extent(curves.target).high : plot::highest(panel));
  const plot::Style target{result_colour, "Target: " + result.target, 1,
                           result.discrete ? 3.0 : 2.0};
  panel.layers.push_back(result.discrete ? plot::dots(curves.x, curves.target, target)
                                         : plot::line(curves.x, curves.target, target));
  panel.layers.push_back(plot::line(
      curves.x, curves.envelope,
      {truth_colour, fmt::format("{:.4g} × {}", result.bound, result.proposal), 1, 1.6, true}));
  panel.y.range = {0, 1.06 * std::min(plot::highest(panel), ceiling)};
  return {"rejection", "The draws and their target",
          "A proposed value is accepted with the target's share of the dashed envelope there.",
          chart_json(plot::Chart{{panel}})};
}

}  // namespace

Page rejection_page(const Rejection& result) {
  const auto tries = static_cast<double>(std::max<std::uint64_t>(result.tries, 1));
  Page page{.title = fmt::format("{} by rejection from {}", result.target, result.proposal),
            .answer = {fmt::format(
                "Of {} proposed, {} were accepted: {}, where a bound of {:.4g} predicts {}.",
                counted(result.tries, "value"), with_commas(result.accepted),
                percent(static_cast<double>(result.accepted) / tries), result.bound,
                percent(1 / result.bound))},
            .trustworthy = result.trustworthy(),
            .warnings = result.warnings,
            .summary = reject_text(result),
            .figures = {rejection_figure(result)}};
  if (result.accepted >= 2) {
    page.answer.push_back(fmt::format("The accepted draws have a mean ± sd of {}.",
                                      with_error(result.mean, result.sd)));
  }
  return page;
}

}  // namespace kilochain::page
