// Summaries and convergence diagnostics of one quantity's draws.
#pragma once

#include <span>

#include "kilochain/result.hpp"

namespace kilochain {

/// Draws are stored chain after chain. Consecutive chains form superchains of equal size, whose
/// members share a starting point.
struct DrawShape {
  int chains = 0;
  int draws = 0;  ///< per chain
  int superchains = 0;
};

struct Summary {
  Estimate estimate;
  Diagnostics diagnostics;
};

/// Holds what all quantities of one shape share. Safe to use from several threads.
class Summariser {
 public:
  explicit Summariser(DrawShape shape);
  Summary operator()(std::span<const double> draws) const;
};

/// Mean, sd and quantiles alone.
Estimate estimate_of(std::span<const double> draws);

}  // namespace kilochain
