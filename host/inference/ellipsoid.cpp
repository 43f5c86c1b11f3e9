#include "host/inference/ellipsoid.hpp"

#include <Eigen/Cholesky>
#include <Eigen/QR>

namespace kilochain {

using Eigen::MatrixXd;

Eigen::ArrayXd squared_lengths(const Points& points) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(points.rows());
  for (const auto& column : points.colwise()) sums += column.array().square();
  return sums;
}

Ellipsoid Ellipsoid::along_axes(const Eigen::VectorXd& centre, const Eigen::VectorXd& scale,
                                Eigen::Index hubs) {
  Ellipsoid result{centre, MatrixXd::Zero(scale.size(), hubs), scale.tail(scale.size() - hubs)};
  result.factor.diagonal() = scale.head(hubs);
  return result;
}

/// Forward substitution, on a few points at a time so that their sums stay in registers.
Points Ellipsoid::whiten(Points points) const {
  const auto solve = [&](auto rows, Eigen::Index i, double inverse) {
    auto sum = (rows.col(i).array() - centre(i)).eval();
    for (Eigen::Index j = 0; j < std::min(i, hubs()); ++j)
      sum -= factor(i, j) * rows.col(j).array();
    rows.col(i) = sum * inverse;
  };
  constexpr Eigen::Index stretch = 16;
  for (Eigen::Index i = 0; i < points.cols(); ++i) {
    const double inverse = 1 / (i < hubs() ? factor(i, i) : spokes(i - hubs()));
    Eigen::Index first = 0;
    for (; first + stretch <= points.rows(); first += stretch)
      solve(points.middleRows<stretch>(first), i, inverse);
    for (; first < points.rows(); ++first) solve(points.middleRows<1>(first), i, inverse);
  }
  return points;
}

Points Ellipsoid::colour(const Points& whitened) const {
  Points offsets = whitened.leftCols(hubs()) * factor.transpose();
  offsets.rightCols(spokes.size()) += whitened.rightCols(spokes.size()) * spokes.asDiagonal();
  return offsets.rowwise() + centre.transpose();
}

/// In batches that fit the first-level cache.
Eigen::ArrayXd Ellipsoid::squared_distances(const Points& points) const {
  constexpr Eigen::Index batch = 144;
  Eigen::ArrayXd distances(points.rows());
  for (Eigen::Index first = 0; first < points.rows(); first += batch) {
    const Eigen::Index size = std::min(batch, points.rows() - first);
    distances.segment(first, size) = squared_lengths(whiten(points.middleRows(first, size)));
  }
  return distances;
}

Eigen::VectorXd Ellipsoid::scale() const {
  if (hubs() == 0) return spokes;
  Eigen::VectorXd lengths = factor.rowwise().stableNorm();
  for (Eigen::Index i = 0; i < spokes.size(); ++i)
    lengths(hubs() + i) = std::hypot(lengths(hubs() + i), spokes(i));
  return lengths;
}

double Ellipsoid::log_determinant() const {
  return factor.diagonal().array().log().sum() + spokes.array().log().sum();
}

void Ellipsoid::stretch(const MatrixXd& whitened_scale, const MatrixXd& slopes,
                        const Eigen::VectorXd& variances) {
  const Eigen::LLT<MatrixXd> cholesky(whitened_scale);
  if (cholesky.info() != Eigen::Success) return;
  MatrixXd stretched = factor * MatrixXd(cholesky.matrixL());
  Eigen::VectorXd widened = spokes;
  if (variances.size() > 0) {
    stretched.bottomRows(spokes.size()) +=
        spokes.asDiagonal() * slopes * MatrixXd(cholesky.matrixL());
    widened.array() *= variances.array().sqrt();
  }
  if (!stretched.allFinite() || !widened.allFinite() || (widened.array() <= 0).any()) return;
  factor = std::move(stretched);
  spokes = std::move(widened);
}

/// P L is triangular again after a QR decomposition, which unlike Cholesky's squares nothing.
Ellipsoid Ellipsoid::permuted(const SignedPermutation& permutation) const {
  Points rows = Points::Zero(2 + hubs(), centre.size());
  rows.row(0) = centre;
  rows.row(1).tail(spokes.size()) = spokes;
  rows.bottomRows(hubs()) = factor.transpose();
  rows = kilochain::permuted(rows, permutation);
  Ellipsoid result{rows.row(0), factor, rows.row(1).tail(spokes.size()).cwiseAbs()};
  if (hubs() == 0) return result;
  MatrixXd columns = rows.bottomRows(hubs());
  const Eigen::VectorXd lengths = columns.colwise().stableNorm().cwiseMax(1e-300);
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
