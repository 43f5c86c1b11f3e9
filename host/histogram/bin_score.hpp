// Knuth's log posterior for a number of equal bins, by a lookup for each occupied bin or, if that
// is quicker, by one pass over the values for several numbers.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace kilochain::histogram {

struct Trial {
  std::size_t bins = 0;
  double score = 0;
  std::size_t occupied = 0;  ///< bins
  std::size_t work = 0;      ///< the time that it took, in lookups
};

/// The bins whose lowest values have these ranks.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
};

class BinScorer {
 public:
  /// `sorted` ascends, and its ends differ. A value under an edge by less than `slack` is on it.
  BinScorer(std::span<const double> sorted, double slack);

  /// n log M + log Γ(M/2) - M log Γ(1/2) - log Γ(n + M/2) + sum log Γ(n_k + 1/2), for M bins.
  Trial score(std::size_t bins) const { return scores({&bins, 1})[0]; }
  /// Several at once, which share each part of the values while it is in the cache.
  std::vector<Trial> scores(std::span<const std::size_t> counts) const;

  /// Where bins, if there are `fewest` or more, may be crowded.
  std::vector<Stretch> crowded_stretches(std::size_t fewest) const;
  /// The part of the score that turns on how the crowded bins share their values. The number of
  /// bins visited is in `occupied`.
  Trial crowded_part(std::size_t bins, std::span<const Stretch> crowded) const;

  /// How much higher than at `bins` the score might be for bins about as wide, placed differently.
  double headroom(std::size_t bins) const;

  /// What a bin between two fractions of the range would add to the score's sum.
  double term_between(double low, double high) const;

  /// The number of values below a fraction of the range.
  std::size_t rank(double fraction) const;

 private:
  /// Calls `visit(bin, first, end)` with the ranks that each occupied bin holds.
  template <class Visit>
  void for_each_occupied(std::size_t bins, Stretch stretch, Visit visit) const;
  /// Roughly.
  double most_occupied(std::size_t bins) const;
  /// Each fills in the occupied bins and the sum of their terms.
  void sum_by_bins(std::span<Trial> trials) const;
  void sum_by_values(std::span<Trial> trials) const;
  double count_term(std::size_t count) const;
  /// The pairs of a bin's values that share a slice of it.
  std::size_t close_pairs(double bin, std::size_t bins, std::size_t first, std::size_t end) const;

  std::size_t size_;
  std::vector<double> fractions_;         ///< each value's place in the range, then infinities
  std::vector<std::size_t> first_above_;  ///< the rank of j / size_, for j up to size_ + 1
  std::vector<double> count_terms_;
};

}  // namespace kilochain::histogram
