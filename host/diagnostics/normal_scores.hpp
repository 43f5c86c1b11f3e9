// Rank normalisation: each draw is replaced by the normal quantile of its rank.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "host/diagnostics/ordering.hpp"

namespace kilochain {

/// Blom's scores for n draws: z = Phi^-1((rank - 3/8) / (n + 1/4)), with ranks from 1 and tied
/// draws at their mean rank. The absolute error is below 1e-9.
class NormalScores {
 public:
  explicit NormalScores(std::size_t count);
  /// Writes each draw's score at the place that the draw came from.
  void assign(const Ordering& order, std::span<double> scores) const;

 private:
  /// For ranks 1, 1.5, 2, ... up to the middle one, whose score is 0. The rest mirror these.
  std::vector<double> table_;
};

}  // namespace kilochain
