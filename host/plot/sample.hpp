// Choosing ranges and bins for a set of values, however many.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "host/plot/chart.hpp"

namespace kilochain::plot {

/// At most `most` of the values, evenly spread and in their order.
Numbers thinned(std::span<const double> values, std::size_t most);

/// The distribution of the finite values, judged from a few tens of thousands of them.
class Sample {
 public:
  explicit Sample(std::span<const double> values, std::size_t most = 30'000);

  double quantile(double level) const;
  /// The sd of a normal whose densest quarter is as narrow, so one peak's and not that of all.
  double peak_width() const;
  /// The least gap between different values, which is the recording step of rounded ones.
  double step() const;
  /// Nearly all the values, less the far reaches of heavy tails.
  Interval bulk() const;
  /// The ranges to plot data over: that of all values, that of the centre, or both if few values
  /// lie so far out that the first would hide the centre's shape.
  std::vector<Interval> views() const;

 private:
  Numbers sorted_;  ///< never empty
  Interval all_;
  std::size_t count_;
};

/// Bins of one width.
struct Bins {
  Interval range;
  std::size_t count = 1;

  double width() const { return range.width() / static_cast<double>(count); }
  Numbers edges() const;
  /// The bin of a value in the range.
  std::size_t of(double value) const;
  /// How many values are in each, times `unit`.
  Numbers tally(std::span<const double> values, double unit = 1) const;
};

/// About 2 sqrt(values) bins over `view`, and `most` at the most. If the values are rounded
/// coarsely, each bin holds as many of their steps, or the histogram would be a comb.
Bins bins_for(const Sample& sample, Interval view, std::size_t values, std::size_t most);

/// The corners of a step function.
struct Steps {
  Numbers x;
  Numbers y;
};

/// The part within `view`. Bins too thin to see are averaged with their neighbours.
Steps steps(const Numbers& edges, const Numbers& heights, Interval view, bool logarithmic = false);

/// The steps filled down to zero.
Layer bars(const Steps& steps, Style style);

}  // namespace kilochain::plot
