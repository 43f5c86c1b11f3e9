// A centre and a scale matrix: the shape of a mode, or of one component of a proposal.
#pragma once

#include <Eigen/Core>

#include "host/inference/labellings.hpp"

namespace kilochain {

/// No more coordinates than this are hubs.
inline constexpr int largest_dense_dimension = 100;

/// The scale matrix is L L^T. L is lower triangular, and beyond its first columns diagonal. Those
/// columns belong to the hubs: every coordinate may depend on them, and the rest, the spokes, are
/// independent given the hubs. That is how groups' values depend on the parameters they share.
struct Ellipsoid {
  Eigen::VectorXd centre;
  Eigen::MatrixXd factor;    ///< the hubs' columns of L
  Eigen::VectorXd spokes{};  ///< the rest of its diagonal

  static Ellipsoid along_axes(const Eigen::VectorXd& centre, const Eigen::VectorXd& scale,
                              Eigen::Index hubs);

  Eigen::Index hubs() const { return factor.cols(); }
  bool is_dense() const { return spokes.size() == 0; }
  /// L^-1 (x - centre) for each point, and its inverse.
  Points whiten(Points points) const;
  Points colour(const Points& whitened) const;
  Eigen::ArrayXd squared_distances(const Points& points) const;
  Eigen::VectorXd scale() const;
  double log_determinant() const;

  /// Gives the hubs this scale matrix in the whitened coordinates. There, the spokes get these
  /// slopes on the hubs, and these variances besides.
  void stretch(const Eigen::MatrixXd& whitened_scale, const Eigen::MatrixXd& slopes = {},
               const Eigen::VectorXd& variances = {});
  /// Hubs must stay hubs.
  Ellipsoid permuted(const SignedPermutation& permutation) const;
  Points normal_draws(int count, RandomEngine& random) const;
};

/// Of each point.
Eigen::ArrayXd squared_lengths(const Points& points);

}  // namespace kilochain
