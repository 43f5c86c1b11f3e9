// Knuth's rule: bounds the number of bins, searches for the best, and fills them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/column/lookup.hpp"
#include "host/histogram/axis.hpp"
#include "host/histogram/bin_search.hpp"
#include "host/report/numbers.hpp"
#include "host/stopwatch.hpp"
#include "host/threads.hpp"
#include "kilochain/histogram.hpp"

namespace kilochain {
namespace {

using histogram::BinScorer;
using histogram::BinSearch;

/// An edge that a value misses by rounding alone is moved onto it.
void fill_bins(const std::vector<double>& sorted, const BinScorer& scorer, std::size_t bins,
               KnuthBins& result) {
  const auto count = static_cast<double>(bins);
  const double width = (sorted.back() - sorted.front()) / count;
  result.edges.push_back(sorted.front());
  std::size_t first = 0;
  for (std::size_t k = 1; k <= bins; ++k) {
    const auto edge = static_cast<double>(k);
    const std::size_t end = k < bins ? scorer.rank(edge * (1 / count)) : sorted.size();
    result.edges.push_back(k < bins ? std::min(sorted.front() + edge * width, sorted[end])
                                    : sorted.back());
    histogram::add_rate(result, static_cast<double>(end - first), width);
    first = end;
  }
}

/// The best trial, and others at least 0.3% apart.
std::vector<BinCountScore> thinned_curve(const BinSearch& search) {
  std::vector<BinCountScore> curve;
  for (const histogram::Trial& trial : search.trials) {
    if (curve.empty() || trial.bins == search.best.bins ||
        1000 * trial.bins >= 1003 * curve.back().bins) {
      curve.push_back({trial.bins, trial.score});
    }
  }
  return curve;
}

/// A value that m rows share adds m log M to the score of M bins, and a bin costs about a half. So
/// it calls for some 2m bins by itself, once it outnumbers the others in its bin.
bool sets_the_bins(const Tie& tie, const KnuthBins& result) {
  const auto inner = std::span(result.edges).subspan(1, result.counts.size() - 1);
  const std::uint64_t beside =
      result.counts[std::ranges::upper_bound(inner, tie.value) - inner.begin()];
  return tie.rows >= 10 && 2 * tie.rows > beside && 4 * tie.rows > result.counts.size();
}

/// Knuth's rule takes the values as exact. Ties look like sharp peaks to it, which matters once a
/// tenth of the rows repeat a value and a bin is under ten steps wide.
void add_warnings(const Tie& largest, KnuthBins& result) {
  const std::size_t bins = result.counts.size();
  const double steps = (result.edges[1] - result.edges[0]) / result.resolution;
  const bool many_ties = 10 * result.tied >= result.rows.used.size();
  const bool at_limit = bins == result.most_bins;
  if (result.tied > 0 && (steps < 10 ? many_ties || at_limit : many_ties && at_limit)) {
    result.warnings.push_back(fmt::format(
        "'{}' has {} with the value of an earlier one, and a bin is {:.3g} times the "
        "recording step of {:.6g}. The number of bins, and any comb in their counts, may come from "
        "the ties rather than from the distribution.",
        result.column, counted(result.tied, "row"), steps, result.resolution));
  } else if (sets_the_bins(largest, result)) {
    result.warnings.push_back(fmt::format(
        "'{}' is {} in {}, and the bins are narrow in order to show that spike. For the shape of "
        "the rest, select the other rows, or use Bayesian blocks.",
        result.column, largest.value, counted(largest.rows, "row")));
  } else if (10 * bins > 9 * result.rows.used.size()) {
    result.warnings.push_back(fmt::format(
        "'{}' calls for about as many bins as it has values, which is the most that are tried. A "
        "long tail or a spike does that; take logarithms, or use Bayesian blocks.",
        result.column));
  }
  if (!result.complete) {
    result.warnings.push_back(fmt::format(
        "The search stopped after {} while others could still score higher, as happens when a "
        "spike or heavy ties call for very many bins. An exhaustive search would settle it; "
        "Bayesian blocks suit such data better.",
        counted(result.tried, "bin count")));
  }
}

}  // namespace

KnuthBins knuth(const Table& table, const std::string& column, const KnuthOptions& options) {
  const Stopwatch stopwatch;
  if (options.threads < 0) throw InputError("threads cannot be negative");
  KnuthBins result;
  const auto [sorted, ties] = histogram::read_axis(table, {column_named(table, column)}, result);
  result.resolution = find_rounding(ties, false).step;
  const double steps = std::round((sorted.back() - sorted.front()) / result.resolution);
  result.most_bins = static_cast<std::size_t>(std::min(steps, static_cast<double>(sorted.size())));

  const double noise = float_noise(std::max(-sorted.front(), sorted.back()));
  const double narrowest = (sorted.back() - sorted.front()) / static_cast<double>(result.most_bins);
  const BinScorer scorer(sorted, std::min(noise, narrowest / 4));
  const BinSearch search = with_threads(options.threads, [&] {
    return options.exhaustive ? histogram::try_every_count(scorer, result.most_bins)
                              : histogram::search_bins(scorer, result.most_bins);
  });

  fill_bins(sorted, scorer, search.best.bins, result);
  result.log_posterior = search.best.score;
  result.tried = search.trials.size();
  result.complete = search.complete;
  result.curve = thinned_curve(search);
  add_warnings(std::ranges::max(ties, {}, &Tie::rows), result);
  result.seconds = stopwatch.seconds();
  return result;
}

KnuthBins knuth(std::span<const double> values, const KnuthOptions& options) {
  std::vector<Column> columns;
  columns.emplace_back("x", std::vector(values.begin(), values.end()));
  return knuth(Table("data", std::move(columns)), "x", options);
}

}  // namespace kilochain
