// Each part is smooth on the scale of its spread near its middle, and on a logarithmic scale far
// from it and near its ends. So a grid made of such points for every part brackets every peak.
#include "host/reject/bound.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

namespace kilochain::rejection {
namespace {

constexpr double no_ratio = -std::numeric_limits<double>::infinity();
constexpr double epsilon = std::numeric_limits<double>::epsilon();
/// A ratio whose logarithm rises by more than this as the distance to an end halves has no limit.
constexpr double least_rise = 1e-5;
/// With a greater bound, no run could expect to accept a draw.
constexpr double largest_bound = 1e15;
constexpr int zoom_steps = 16;
constexpr int zoom_rounds = 20;

/// The log ratio, less what rounding may have added. Far in the tails of both densities it is the
/// small difference of huge numbers; where rounding spoils it, it is left out.
std::vector<double> log_ratios(const Ratio& ratio, const std::vector<double>& points) {
  const auto [target, proposal] = ratio.at(points);
  std::vector<double> values(points.size(), no_ratio);
  for (Eigen::Index i = 0; i < target.size(); ++i) {
    const double value = target(i) - proposal(i);
    const double noise = 2 * epsilon * (std::abs(target(i)) + std::abs(proposal(i)));
    if (noise < 1e-6 * std::max(std::abs(value), 1.0)) values[i] = value - noise;
  }
  return values;
}

/// Offsets of spread exp(4 sinh t) are 6% apart near the spread, and reach the limits of float64.
void add_points_around(double anchor, double spread, std::vector<double>& points) {
  points.push_back(anchor);
  for (int step = -400; step <= 400; ++step) {
    const double offset = spread * std::exp(4 * std::sinh(step / 64.0));
    points.push_back(anchor - offset);
    points.push_back(anchor + offset);
  }
}

std::vector<double> search_grid(const Ratio& ratio) {
  std::vector<double> points;
  for (const Variate* variate : {&ratio.target(), &ratio.proposal()}) {
    for (const Part& part : variate->parts) {
      const double spread = part.spread() > 0 ? part.spread() : 1;
      add_points_around(part.quantile(0.5), spread, points);
      for (const double end : {part.low, part.high}) {
        if (std::isfinite(end)) add_points_around(end, spread, points);
      }
      points.insert(points.end(), {part.least, part.most});
      for (int twentieths = 0; twentieths <= 20; ++twentieths) {
        points.push_back(part.quantile(twentieths / 20.0));
      }
    }
  }
  if (ratio.target().discrete) {
    for (double& x : points) x = std::round(x);
  }
  std::erase_if(points, [&](double x) {
    return std::ranges::none_of(
        ratio.target().parts, [x](const Part& part) { return part.least <= x && x <= part.most; });
  });
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points;
}

InputError no_bound(std::string_view behaviour) {
  return InputError{fmt::format(
      "the target's density over the proposal's {}; take a proposal with more weight there, such "
      "as a wider one or one with heavier tails",
      behaviour)};
}

/// Densities can only vanish or blow up at 0, at 1 and at infinity. Looks at the last usable point
/// before each of those that the target reaches, and at one twice as far from it.
void check_ends(const Ratio& ratio, const Peak& lowest, const Peak& highest) {
  const auto check = [&](double last, double earlier, double end) {
    const auto logs =
        log_ratios(ratio, {ratio.target().discrete ? std::round(earlier) : earlier, last});
    if (logs[0] == no_ratio || logs[1] - logs[0] <= least_rise) return;
    throw no_bound(fmt::format("grows without limit as x goes to {}, so no bound exists", end));
  };
  constexpr double under_one = 1 - epsilon / 2;
  for (const Part& part : ratio.target().parts) {
    const double middle = part.quantile(0.5);
    if (std::isinf(part.low)) check(lowest.at, (lowest.at + middle) / 2, part.low);
    if (std::isinf(part.high)) check(highest.at, (highest.at + middle) / 2, part.high);
    if (ratio.target().discrete) continue;
    if (part.low <= 0 && part.high > 0) check(least_positive_value, 2 * least_positive_value, 0);
    if (part.low < 1 && part.high >= 1) check(under_one, 1 - epsilon, 1);
  }
}

/// Narrows the interval eightfold a round, about its highest point.
Peak zoom(const Ratio& ratio, Peak best, double low, double high) {
  std::vector<double> points(zoom_steps + 1);
  for (int round = 0; round < zoom_rounds; ++round) {
    for (int i = 0; i <= zoom_steps; ++i) {
      points[i] = std::lerp(low, high, static_cast<double>(i) / zoom_steps);
      if (ratio.target().discrete) points[i] = std::round(points[i]);
    }
    const std::vector<double> values = log_ratios(ratio, points);
    const auto top = std::ranges::max_element(values) - values.begin();
    if (values[top] > best.log_ratio) best = {points[top], values[top]};
    const double step = (high - low) / zoom_steps;
    low = std::max(low, best.at - step);
    high = std::min(high, best.at + step);
  }
  return best;
}

/// The indices of the highest local maxima.
std::vector<std::size_t> summits(const std::vector<double>& values, std::size_t most) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if ((i == 0 || values[i] > values[i - 1]) &&
        (i + 1 == values.size() || values[i] >= values[i + 1])) {
      found.push_back(i);
    }
  }
  std::ranges::stable_sort(found, std::greater(), [&](std::size_t i) { return values[i]; });
  found.resize(std::min(found.size(), most));
  return found;
}

}  // namespace

Peak find_peak(const Ratio& ratio) {
  const std::vector<double> points = search_grid(ratio);
  const std::vector<double> values = log_ratios(ratio, points);
  std::vector<Peak> usable;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (values[i] > no_ratio) usable.push_back({points[i], values[i]});
  }
  if (usable.empty()) throw InputError("these densities are beyond the range of float64; rescale");
  check_ends(ratio, usable.front(), usable.back());

  Peak best = usable.front();
  const std::size_t parts = ratio.target().parts.size() + ratio.proposal().parts.size();
  for (const std::size_t i : summits(values, 4 * parts)) {
    const Peak peak = zoom(ratio, {points[i], values[i]}, points[i > 0 ? i - 1 : 0],
                           points[std::min(i + 1, points.size() - 1)]);
    if (peak.log_ratio > best.log_ratio) best = peak;
  }
  if (best.log_ratio <= std::log(largest_bound)) return best;
  throw no_bound(fmt::format("exceeds {:g} near x = {:.6g}, so hardly a draw would be accepted",
                             largest_bound, best.at));
}

}  // namespace kilochain::rejection
