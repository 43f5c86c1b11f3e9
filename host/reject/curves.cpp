#include "host/reject/curves.hpp"

#include <algorithm>
#include <cmath>

namespace kilochain::rejection {
namespace {

constexpr int curve_points = 512;
/// Heavy tails are cut this many interquartile ranges from the median.
constexpr double widest_tail = 6;

/// The bulk of the target with a margin, as far as the proposal goes.
std::pair<double, double> window_of(const Ratio& ratio) {
  double low = largest_value;
  double high = -largest_value;
  for (const Part& part : ratio.target().parts) {
    const double reach = widest_tail * std::max(part.spread(), ratio.target().discrete ? 1.0 : 0.0);
    low = std::min(low, std::max(part.quantile(0), part.quantile(0.5) - reach));
    high = std::max(high, std::min(part.quantile(1), part.quantile(0.5) + reach));
  }
  const double margin = 0.2 * (high - low);
  const std::vector<Part>& proposal = ratio.proposal().parts;
  return {std::max(low - margin, std::ranges::min_element(proposal, {}, &Part::low)->low),
          std::min(high + margin, std::ranges::max_element(proposal, {}, &Part::high)->high)};
}

}  // namespace

RejectionCurves curves_of(const Ratio& ratio, double bound) {
  const auto [low, high] = window_of(ratio);
  RejectionCurves curves;
  // The middles of equal cells, since a density may be infinite at an end.
  for (int i = 0; i < curve_points; ++i) {
    const double x = std::lerp(low, high, (i + 0.5) / curve_points);
    curves.x.push_back(ratio.target().discrete ? std::round(x) : x);
  }
  curves.x.erase(std::ranges::unique(curves.x).begin(), curves.x.end());
  const LogDensities logs = ratio.at(curves.x);
  for (const double log : logs.target) curves.target.push_back(std::exp(log));
  for (const double log : logs.proposal) curves.envelope.push_back(bound * std::exp(log));
  return curves;
}

}  // namespace kilochain::rejection
