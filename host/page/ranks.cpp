// Rank plots (Vehtari et al. 2021) for any number of chains.
//
// One histogram for each chain would be unreadable, and pooling chains at random would hide those
// that are stuck. So chains are pooled by the rank of their first draws: stuck ones then make a
// diagonal.
#include <fmt/core.h>

#include <algorithm>
#include <compare>
#include <numeric>

#include "host/page/colours.hpp"
#include "host/page/draw_figures.hpp"
#include "host/report/numbers.hpp"

namespace kilochain::page {
namespace {

constexpr std::size_t rank_bins = 10;
constexpr std::size_t chain_groups = 4;

/// [group][bin]: the share of the group's draws, from the second half of each chain.
std::vector<plot::Numbers> rank_shares(std::span<const double> draws, std::size_t chains) {
  const plot::Sample sample(draws);
  plot::Numbers limits;
  for (std::size_t bin = 1; bin < rank_bins; ++bin) {
    limits.push_back(sample.quantile(static_cast<double>(bin) / rank_bins));
  }
  const std::size_t length = draws.size() / chains;
  std::vector<std::size_t> order(chains);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return std::is_lt(std::weak_order(draws[a * length], draws[b * length]));
  });
  std::vector shares(std::min(chain_groups, chains), plot::Numbers(rank_bins));
  for (std::size_t place = 0; place < chains; ++place) {
    plot::Numbers& group = shares[place * shares.size() / chains];
    for (const double draw : draws.subspan(order[place] * length, length).subspan(length / 2)) {
      // A tied value is shared among the bins that it spans.
      const auto tied = std::ranges::equal_range(limits, draw);
      for (auto bin = tied.begin(); bin <= tied.end(); ++bin) {
        group[bin - limits.begin()] += 1.0 / static_cast<double>(tied.size() + 1);
      }
    }
  }
  for (plot::Numbers& group : shares) {
    const double total = std::accumulate(group.begin(), group.end(), 0.0);
    for (double& share : group) share /= total;
  }
  return shares;
}

/// Each group's histogram stands on its own line, one unit above the last.
plot::Panel rank_panel(const std::vector<plot::Numbers>& shares) {
  double tallest = 1.5 / rank_bins;
  for (const plot::Numbers& group : shares) tallest = std::max(tallest, std::ranges::max(group));
  const double scale = 0.92 / tallest;
  const plot::Bins bins{{0, 1}, rank_bins};
  plot::Rings bars;
  plot::Layer even = plot::segments(
      {}, {}, {}, {}, {.colour = ink_colour, .legend = "Well mixed", .size = 1, .dashed = true});
  double floor = 0;
  for (const plot::Numbers& group : shares) {
    const plot::Steps steps = plot::steps(bins.edges(), group, bins.range);
    bars.starts.push_back(bars.x.size());
    bars.x.insert(bars.x.end(), {1, 0});
    bars.y.insert(bars.y.end(), 2, floor);
    bars.x.insert(bars.x.end(), steps.x.begin(), steps.x.end());
    for (const double share : steps.y) bars.y.push_back(floor + scale * share);
    even.x.push_back(0);
    even.x2.push_back(1);
    even.y.push_back(floor + scale / rank_bins);
    floor += 1;
  }
  even.y2 = even.y;
  return {.width = 190,
          .height = 150,
          .x = {.ticks = {0, 0.5, 1}},
          .y = {.range = {0, floor}, .numbered = false},
          .layers = {plot::shape(bars, {"#8fc1e0", "Second half of each chain"}), even}};
}

}  // namespace

Figure ranks_figure(const Page& page, const Draws& draws, const Choice& choice) {
  constexpr std::size_t columns = 3;
  std::vector<std::size_t> shown = choice.plotted;
  const auto worst = std::ranges::find_if(page.quantities, &Quantity::least_mixed);
  const auto worst_index = static_cast<std::size_t>(worst - page.quantities.begin());
  if (worst != page.quantities.end() && std::ranges::count(shown, worst_index) == 0) {
    shown.push_back(worst_index);
  }
  plot::Chart chart;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    plot::Panel panel = rank_panel(rank_shares(draws.of[shown[i]], draws.chains));
    const std::size_t row = i / columns;
    panel.left = static_cast<double>(i % columns) * (panel.width + 28);
    panel.top = static_cast<double>(row) * (panel.height + 42);
    panel.title = page.quantities[shown[i]].name;
    panel.x.numbered = i + columns >= shown.size();
    if (panel.x.numbered) panel.x.title = "Rank among all draws";
    if (i % columns == 0) panel.y.title = "Chains, by first draw";
    chart.panels.push_back(std::move(panel));
  }
  return {"ranks", "Whether the chains mix",
          fmt::format("The {} are pooled in quarters, from those whose first draw was lowest, at "
                      "the bottom, to those where it was highest. Chains that have forgotten "
                      "where they were give flat histograms, and stuck ones give a diagonal. The "
                      "parameter with the highest R-hat is always among those shown.",
                      counted(draws.chains, "chain")),
          chart_json(chart)};
}

}  // namespace kilochain::page
