// Finds where a function crosses zero, for many draws at once.
#pragma once

#include <Eigen/Core>
#include <functional>

namespace kilochain {

/// Where to look for a function's zero: it should be negative at `low` and positive at `high`.
struct Bracket {
  double low;
  double guess;
  double high;
};

/// Takes one x for each draw, and gives each draw's value.
using DrawsFunction = std::function<Eigen::ArrayXd(const Eigen::ArrayXd&)>;

/// The zeros of the draws whose function changes sign across the bracket. Secant steps shrink fast,
/// so it stops once the longest is a quarter of the sd among the zeros.
Eigen::ArrayXd zeros(const Bracket& bracket, Eigen::Index draws, const DrawsFunction& function);

}  // namespace kilochain
