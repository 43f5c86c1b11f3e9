// Draws in ascending order, with equal ones gathered into ties.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kilochain {

/// Keeps its memory from one sort to the next.
class Ordering {
 public:
  /// Sorts finite draws, at least one, of which `low` is the least and `high` the greatest. Takes
  /// linear time unless a few outliers span nearly all of the range, and n log n at worst.
  void sort(std::span<const double> draws, double low, double high);

  std::span<const double> values() const { return values_; }
  /// Where each run of equal values starts, and then the number of draws. A value that no other
  /// equals is a tie of one.
  std::span<const std::uint32_t> tie_starts() const { return {starts_.data(), ties_ + 1}; }
  /// The tie of each draw, in the order that they were given.
  std::span<const std::uint32_t> tie_of_draw() const { return tie_of_draw_; }

 private:
  void sort_by_keys(int key_bits);
  void sort_shared_keys(std::span<const double> draws);
  void find_ties();

  std::vector<std::uint64_t>
      entries_;  ///< a key in the upper half, and a draw's place in the lower
  std::vector<std::uint64_t> spare_;
  std::vector<double> values_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> tie_of_draw_;
  std::size_t ties_ = 0;
};

/// Interpolates linearly between order statistics (Hyndman and Fan 1996, type 7).
double quantile(std::span<const double> sorted, double probability);

}  // namespace kilochain
