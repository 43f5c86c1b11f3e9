// Summaries and convergence diagnostics of one quantity's draws.
#pragma once

#include <span>

#include "host/diagnostics/chains.hpp"
#include "host/diagnostics/normal_scores.hpp"
#include "kilochain/result.hpp"

namespace kilochain {

/// Draws are stored as they were made: all chains' first, then their second. Consecutive chains
/// form superchains of equal size, whose members share a starting point.
struct DrawShape {
  int chains = 0;
  int draws = 0;  ///< per chain
  int superchains = 0;
};

struct Summary {
  Estimate estimate;
  Diagnostics diagnostics;
};

/// Holds the tables and the memory for quantities of one shape, so each thread needs its own.
class Summariser {
 public:
  explicit Summariser(DrawShape shape);
  /// Diagnostics are NaN for a constant and for chains of under 4 draws; R-hat needs 2 chains,
  /// nested R-hat 2 equal superchains, and its p-value 2 chains in each. If a draw is not finite,
  /// everything is NaN. Throws std::invalid_argument if the draws do not fit the shape.
  Summary operator()(std::span<const double> draws);

 private:
  double tail_size(std::span<const double> sorted);

  DrawShape shape_;
  NormalScores scores_;
  SplitChains chains_;
  SplitChains transformed_;
  Ordering order_;
};

/// Mean, sd and quantiles alone. NaN if there are no draws, or one is not finite.
Estimate estimate_of(std::span<const double> draws);

}  // namespace kilochain
