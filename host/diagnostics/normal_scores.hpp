// Rank normalisation: each draw is replaced by the normal quantile of its rank.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "host/diagnostics/ordering.hpp"

namespace kilochain {

/// Blom's scores for n draws: z = Phi^-1((rank - 3/8) / (n + 1/4)), with ranks from 1 and tied
/// draws at their mean rank. The absolute error is below 1e-9. Scores are written in the order that
/// the draws were given.
class NormalScores {
 public:
  explicit NormalScores(std::size_t count);
  void of_values(const Ordering& order, std::span<double> scores);
  /// Of the distances from the median. Needs an even number of draws.
  void of_distances(const Ordering& order, std::span<double> scores);

 private:
  /// For `size` tied draws that come after `before` others.
  double score(std::size_t before, std::size_t size) const { return table_[2 * before + size - 1]; }
  void spread(const Ordering& order, std::span<double> scores) const;

  std::vector<double> table_;  ///< for ranks 1, 1.5, 2, ..., n
  std::vector<double> of_tie_;
  std::vector<std::uint64_t> distances_;
};

}  // namespace kilochain
