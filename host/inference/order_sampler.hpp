// Draws permutations with a known probability, close to one that is a product over their entries.
#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

#include "host/random.hpp"

namespace kilochain {

/// Sequential importance sampling for a permanent: each row in turn takes one of the free columns.
/// A fifth of the draws follow a flatter copy of the matrix.
class OrderSampler {
 public:
  /// A permutation s is wanted in proportion to exp(sum over m of gains(m, s[m])).
  explicit OrderSampler(const Eigen::ArrayXXd& gains);

  std::vector<int> draw(RandomEngine& random) const;
  double probability(const std::vector<int>& order) const;

 private:
  std::array<Eigen::ArrayXXd, 2> odds_;  ///< [sharp or flat](column, row)
};

}  // namespace kilochain
