// Draws the vectors of a JointObservation, and gives one of their elements.
#pragma once

#include <span>
#include <vector>

#include "host/model/interpreter.hpp"
#include "host/model/multi_normal.hpp"

namespace kilochain::model {

/// Used as a Simulator is. Those for different axes draw the same vectors from equal engines.
class JointSimulator {
 public:
  JointSimulator(const JointObservation& joint, std::size_t axis);

  const std::vector<Expr>& inputs() const { return inputs_; }

  /// NaN where an argument is out of its range, or a truncation keeps next to nothing.
  Values operator()(std::span<const Values> inputs, RandomEngine& random) const;

 private:
  double draw(std::span<const Values> inputs, Eigen::Index cell, RandomEngine& random) const;

  std::size_t axis_;
  std::size_t dimension_;
  std::size_t components_;
  /// Each element's two limits; then for each component its weight, and for each of its elements
  /// the mean and that row of the covariance's Cholesky factor.
  std::vector<Expr> inputs_;
};

}  // namespace kilochain::model
