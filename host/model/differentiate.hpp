// Reverse-mode differentiation, from graph to graph.
#pragma once

#include <vector>

#include "host/model/graph.hpp"

namespace kilochain::model {

struct Derivatives {
  std::vector<Expr> gradient;
  /// To first order, what the root loses when a float32 row loop rounds the per-chain values that
  /// it reads: the sum of each one's rounding error times the row loop's derivative by it.
  Expr rounding_correction;
};

/// `root` is one number, and linear in its sums over rows.
Derivatives differentiate(Expr root, const std::vector<Expr>& leaves);

}  // namespace kilochain::model
