#include "host/inference/ellipsoid.hpp"

#include <Eigen/Cholesky>
#include <Eigen/QR>

namespace kilochain {

using Eigen::MatrixXd;

Ellipsoid Ellipsoid::along_axes(const Eigen::VectorXd& centre, const Eigen::VectorXd& scale) {
  Ellipsoid result{centre, scale};
  if (result.is_dense()) result.factor = scale.asDiagonal();
  return result;
}

/// Forward substitution, on a few points at a time so that their sums stay in registers.
Points Ellipsoid::whiten(const Points& points) const {
  Points z = points.rowwise() - centre.transpose();
  if (!is_dense()) return z * factor.col(0).cwiseInverse().asDiagonal();
  const Eigen::VectorXd inverse = factor.diagonal().cwiseInverse();
  const auto solve = [&](auto rows) {
    for (Eigen::Index i = 0; i < z.cols(); ++i) {
      auto sum = rows.col(i).eval();
      for (Eigen::Index j = 0; j < i; ++j) sum -= factor(i, j) * rows.col(j);
      rows.col(i) = sum * inverse(i);
    }
  };
  constexpr Eigen::Index stretch = 16;
  Eigen::Index first = 0;
  for (; first + stretch <= z.rows(); first += stretch) solve(z.middleRows<stretch>(first));
  for (; first < z.rows(); ++first) solve(z.middleRows<1>(first));
  return z;
}

Points Ellipsoid::colour(const Points& whitened) const {
  const Points offsets = is_dense() ? Points(whitened * factor.transpose())
                                    : Points(whitened * factor.col(0).asDiagonal());
  return offsets.rowwise() + centre.transpose();
}

/// In batches that fit the first-level cache.
Eigen::ArrayXd Ellipsoid::squared_distances(const Points& points) const {
  constexpr Eigen::Index batch = 144;
  Eigen::ArrayXd distances(points.rows());
  for (Eigen::Index first = 0; first < points.rows(); first += batch) {
    const Eigen::Index size = std::min(batch, points.rows() - first);
    distances.segment(first, size) = whiten(points.middleRows(first, size)).rowwise().squaredNorm();
  }
  return distances;
}

double Ellipsoid::log_determinant() const {
  return is_dense() ? factor.diagonal().array().log().sum() : factor.array().log().sum();
}

void Ellipsoid::stretch(const MatrixXd& whitened_scale) {
  MatrixXd stretched;
  if (is_dense()) {
    const Eigen::LLT<MatrixXd> cholesky(whitened_scale);
    if (cholesky.info() != Eigen::Success) return;
    stretched = factor * MatrixXd(cholesky.matrixL());
  } else {
    stretched = factor.cwiseProduct(whitened_scale.cwiseSqrt());
  }
  if (stretched.allFinite()) factor = stretched;
}

/// P L is triangular again after a QR decomposition, which unlike Cholesky's squares nothing.
Ellipsoid Ellipsoid::permuted(const SignedPermutation& permutation) const {
  Ellipsoid result{kilochain::permuted(centre.transpose(), permutation).transpose(), {}};
  MatrixXd columns = kilochain::permuted(factor.transpose(), permutation);
  if (!is_dense()) {
    result.factor = columns.transpose().cwiseAbs();
    return result;
  }
  const Eigen::VectorXd lengths = columns.colwise().stableNorm();
  columns *= lengths.cwiseInverse().asDiagonal();
  const MatrixXd upper =
      Eigen::HouseholderQR<MatrixXd>(columns).matrixQR().triangularView<Eigen::Upper>();
  result.factor =
      lengths.asDiagonal() * upper.transpose() * upper.diagonal().cwiseSign().asDiagonal();
  return result;
}

Points Ellipsoid::normal_draws(int count, RandomEngine& random) const {
  return colour(Points::NullaryExpr(count, centre.size(), [&] { return random.normal(); }));
}

}  // namespace kilochain
