#include "host/plot/sample.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kilochain::plot {

Numbers thinned(std::span<const double> values, std::size_t most) {
  Numbers kept(std::min(values.size(), most));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = values[i * values.size() / kept.size()];
  return kept;
}

Sample::Sample(std::span<const double> values, std::size_t most)
    : sorted_(thinned(values, most)), count_(values.size()) {
  std::erase_if(sorted_, [](double value) { return !std::isfinite(value); });
  if (sorted_.empty()) sorted_.push_back(0);
  std::ranges::sort(sorted_);
  all_ = {sorted_.front(), sorted_.back()};
  for (const double value : values) {
    if (std::isfinite(value)) all_ = {std::min(all_.low, value), std::max(all_.high, value)};
  }
}

double Sample::quantile(double level) const {
  return sorted_[std::lround(level * static_cast<double>(sorted_.size() - 1))];
}

double Sample::peak_width() const {
  constexpr double of_a_standard_normal = 0.637;
  const std::size_t quarter = sorted_.size() / 4;
  double narrowest = sorted_.back() - sorted_.front();
  for (std::size_t i = quarter; i < sorted_.size(); ++i) {
    narrowest = std::min(narrowest, sorted_[i] - sorted_[i - quarter]);
  }
  return narrowest / of_a_standard_normal;
}

double Sample::step() const {
  double least = all_.width();
  for (std::size_t i = 1; i < sorted_.size(); ++i) {
    if (sorted_[i] > sorted_[i - 1]) least = std::min(least, sorted_[i] - sorted_[i - 1]);
  }
  return least;
}

Interval Sample::bulk() const {
  const double reach = 0.75 * (quantile(0.98) - quantile(0.02));
  return {std::max(quantile(0.0001), quantile(0.02) - reach),
          std::min(quantile(0.9999), quantile(0.98) + reach)};
}

std::vector<Interval> Sample::views() const {
  const double reach = 4 * (quantile(0.75) - quantile(0.25));
  const auto first = std::ranges::lower_bound(sorted_, quantile(0.25) - reach);
  const auto last = std::ranges::upper_bound(sorted_, quantile(0.75) + reach);
  const Interval centre{*first, *(last - 1)};
  if (centre.width() == 0 || all_.width() < 3 * centre.width()) return {all_};
  const double inside = static_cast<double>(last - first) / static_cast<double>(sorted_.size());
  // A handful of values among thousands would not show in a histogram of them all.
  if (count_ > 1000 && inside > 0.99) return {centre};
  return {all_, centre};
}

Numbers Bins::edges() const {
  Numbers edges(count + 1, range.high);
  for (std::size_t i = 0; i < count; ++i) edges[i] = range.low + static_cast<double>(i) * width();
  return edges;
}

std::size_t Bins::of(double value) const {
  return std::min(static_cast<std::size_t>((value - range.low) / width()), count - 1);
}

Numbers Bins::tally(std::span<const double> values, double unit) const {
  Numbers totals(count);
  for (const double value : values) {
    if (range.holds(value)) totals[of(value)] += unit;
  }
  return totals;
}

Bins bins_for(const Sample& sample, Interval view, std::size_t values, std::size_t most) {
  if (view.width() == 0) return {view.padded(0), 1};
  const double count = std::clamp(2 * std::sqrt(values), 8.0, static_cast<double>(most));
  const double step = sample.step();
  const double steps_in_bin = std::max(std::round(view.width() / count / step), 1.0);
  if (steps_in_bin > 20) return {view, static_cast<std::size_t>(count)};
  const double low = view.low - step / 2;
  const double whole = std::ceil((view.high - low) / (steps_in_bin * step));
  return {{low, low + whole * steps_in_bin * step}, static_cast<std::size_t>(whole)};
}

Steps steps(const Numbers& edges, const Numbers& heights, Interval view, bool logarithmic) {
  const auto length = [&](double low, double high) {
    return logarithmic ? std::log(high / low) : high - low;
  };
  const double thinnest = length(view.low, view.high) / 1500;
  const auto clipped = [&](std::size_t i) { return std::clamp(edges[i], view.low, view.high); };
  Steps corners;
  double left = clipped(0);
  double area = 0;
  for (std::size_t i = 0; i < heights.size(); ++i) {
    const double right = clipped(i + 1);
    area += heights[i] * (right - clipped(i));
    if (right == left || (length(left, right) < thinnest && right < clipped(heights.size())))
      continue;
    corners.x.insert(corners.x.end(), {left, right});
    corners.y.insert(corners.y.end(), 2, std::exchange(area, 0) / (right - left));
    left = right;
  }
  return corners;
}

Layer bars(const Steps& steps, Style style) {
  return band(steps.x, Numbers(steps.x.size()), steps.y, std::move(style));
}

}  // namespace kilochain::plot
