// Draws in ascending order, with the places that they came from.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kilochain {

struct Ordering {
  std::vector<double> values;  ///< ascending
  std::vector<std::uint32_t> places;
};

/// Sorts finite draws, of which `low` is the least and `high` the greatest. Takes linear time
/// unless a few outliers span nearly all of the range, and n log n at worst.
Ordering order_draws(std::span<const double> draws, double low, double high);

/// Orders the distances from the median. Needs an even number of draws, at least 2.
Ordering fold_about_median(Ordering sorted);

/// Interpolates linearly between order statistics (Hyndman and Fan 1996, type 7).
double quantile(std::span<const double> sorted, double probability);

}  // namespace kilochain
