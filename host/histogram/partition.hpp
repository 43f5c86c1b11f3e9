// The division of a sequence of cells into blocks that has the greatest penalised likelihood.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace kilochain::histogram {

/// A run of cells under one Poisson rate r. Its cost, the negative log likelihood less terms that
/// no division changes, is exposure r - count (log r + 1).
struct RateBlock {
  struct Point {
    double at;
    double log;
  };
  /// Every cell's rate is zero, or well inside these.
  static constexpr Point lowest{0x1p-900, -900 * M_LN2};
  static constexpr Point highest{0x1p900, 900 * M_LN2};

  double count = 0;
  double exposure = 0;

  void add(const RateBlock& cell) {
    count += cell.count;
    exposure += cell.exposure;
  }
  double cost_at(Point rate) const { return exposure * rate.at - count * (rate.log + 1); }
  bool is_least_between(Point low, Point high) const {
    return low.at * exposure < count && count < high.at * exposure;
  }
  double least_cost() const { return count > 0 ? -count * std::log(count / exposure) : 0; }
  /// Where the cost has risen to `cost`, below (-1) or above (+1) the best rate.
  Point reaching(double cost, int side) const;
};

/// A run of cells under one level m, seen through normal errors. Its cost is
/// (weight (m - mean)^2 + scatter) / 2. Welford's update keeps it accurate at any signal-to-noise.
struct LevelBlock {
  struct Point {
    double at;
  };
  static constexpr Point lowest{-std::numeric_limits<double>::infinity()};
  static constexpr Point highest{std::numeric_limits<double>::infinity()};

  double mean = 0;
  double weight = 0;  ///< the sum of 1 / error^2
  double scatter = 0;

  void add(const LevelBlock& cell) {
    const double distance = cell.mean - mean;
    const double share = cell.weight / (weight + cell.weight);
    scatter += weight * share * distance * distance;
    mean += share * distance;
    weight += cell.weight;
  }
  double cost_at(Point level) const {
    return 0.5 * (weight * (level.at - mean) * (level.at - mean) + scatter);
  }
  bool is_least_between(Point low, Point high) const { return low.at < mean && mean < high.at; }
  double least_cost() const { return 0.5 * scatter; }
  Point reaching(double cost, int side) const {
    return {mean + side * std::sqrt(std::fmax(2 * cost - scatter, 0) / weight)};
  }
};

/// The first cell of each block, and then the number of cells, for the least sum over blocks of
/// least_cost() + penalty. `Block` is one of the two above.
template <class Block>
std::vector<std::size_t> best_partition(std::span<const Block> cells, double penalty);

}  // namespace kilochain::histogram
