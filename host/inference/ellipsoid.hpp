// A centre and a scale matrix: the shape of a mode, or of one component of a proposal.
#pragma once

#include <Eigen/Core>

#include "host/inference/labellings.hpp"

namespace kilochain {

/// Above this many coordinates, scale matrices are diagonal.
inline constexpr int largest_dense_dimension = 100;

struct Ellipsoid {
  Eigen::VectorXd centre;
  /// L of the scale matrix L L^T: lower triangular, or its diagonal alone as one column.
  Eigen::MatrixXd factor;

  static Ellipsoid along_axes(const Eigen::VectorXd& centre, const Eigen::VectorXd& scale);

  bool is_dense() const { return centre.size() <= largest_dense_dimension; }
  /// L^-1 (x - centre) for each point, and its inverse.
  Points whiten(const Points& points) const;
  Points colour(const Points& whitened) const;
  Eigen::ArrayXd squared_distances(const Points& points) const;
  Eigen::VectorXd scale() const { return factor.rowwise().stableNorm(); }
  double log_determinant() const;

  /// Makes the ellipsoid one with this scale matrix (or diagonal) in its whitened coordinates.
  void stretch(const Eigen::MatrixXd& whitened_scale);
  Ellipsoid permuted(const SignedPermutation& permutation) const;
  Points normal_draws(int count, RandomEngine& random) const;
};

}  // namespace kilochain
