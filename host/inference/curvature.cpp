#include "host/inference/curvature.hpp"

#include <Eigen/Eigenvalues>

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;

/// One standard deviation out, a normal's log density has dropped by 1/2. Past this, the probe is
/// too far out for its gradient to say anything of the peak.
constexpr double largest_drop = 8;

constexpr int most_ascents = 8;
/// The square of a step, in sds, that ends them.
constexpr double last_ascent = 0.25;

struct Secants {
  MatrixXd curvature;  ///< of minus the log density, in whitened coordinates
  ArrayXd drop;        ///< the mean fall in log density along each axis
};

Secants probe(Population& probes, const Ellipsoid& shape, double height) {
  const Index d = shape.centre.size();
  Points steps(2 * d, d);
  steps << MatrixXd::Identity(d, d), -MatrixXd::Identity(d, d);
  const Evaluated probed = probes.evaluate(shape.colour(steps));
  const ArrayXd falls = height - probed.log_density();
  const MatrixXd slopes = probed.gradients() * shape.factor;

  Secants result{MatrixXd::Zero(d, d), ArrayXd::Constant(d, 50)};
  for (Index axis = 0; axis < d; ++axis) {
    const bool ahead = std::isfinite(falls(axis)) && slopes.row(axis).allFinite();
    const bool behind = std::isfinite(falls(d + axis)) && slopes.row(d + axis).allFinite();
    if (ahead && behind) {
      result.curvature.row(axis) = (slopes.row(d + axis) - slopes.row(axis)) / 2;
      result.drop(axis) = (falls(axis) + falls(d + axis)) / 2;
    } else if (ahead || behind) {
      result.drop(axis) = std::abs(falls(ahead ? axis : d + axis));
      result.curvature(axis, axis) = 2 * result.drop(axis);
    }
    // A heavy tail is flatter than the drop to it suggests.
    result.curvature(axis, axis) = std::max(result.curvature(axis, axis), result.drop(axis));
  }
  result.curvature = ((result.curvature + result.curvature.transpose()) / 2).eval();
  return result;
}

}  // namespace

Ellipsoid measure_peak(Population& probes, const Summit& summit, int hubs) {
  Ellipsoid shape = Ellipsoid::along_axes(summit.position, summit.scale, hubs);
  for (int attempt = 0; shape.is_dense() && attempt < 30; ++attempt) {
    const Secants secants = probe(probes, shape, summit.log_density);
    if (secants.drop.maxCoeff() > largest_drop) {
      const ArrayXd shrink = (2 * secants.drop).min(attempt < 8 ? 1000 : 16).inverse();
      shape.stretch((secants.drop > largest_drop).select(shrink, 1).matrix().asDiagonal());
      continue;
    }
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(secants.curvature);
    const ArrayXd found = solver.eigenvalues();
    const ArrayXd curvatures = found.abs().max(attempt < 8 ? 1e-4 : 0.1);
    // Later steps are damped, since on a peak that is far from normal full ones can cycle.
    const ArrayXd variances = attempt < 5 ? curvatures.inverse().eval() : curvatures.rsqrt().eval();
    shape.stretch(solver.eigenvectors() * variances.matrix().asDiagonal() *
                  solver.eigenvectors().transpose());
    if (attempt >= 12 || (curvatures.minCoeff() > 0.5 && curvatures.maxCoeff() < 2)) break;
  }
  return shape;
}

/// With minus the Hessian [A C^T; C D], the hubs' covariance is (A - C^T D^-1 C)^-1, and given
/// them the spokes have the slopes -D^-1 C and the variances D^-1.
std::optional<Ellipsoid> measure_hubs(Target& target, const Summit& middle) {
  const Index d = target.dimension();
  const Index k = target.hubs();
  const std::vector<CoordinateRange> ranges = target.model().last_grouping();
  const Index probes = k + std::ssize(ranges);
  Points steps = Points::Zero(2 * probes, d);
  steps.topLeftCorner(k, k).setIdentity();
  for (Index i = k; i < probes; ++i)
    steps.row(i).segment(ranges[i - k].first, ranges[i - k].size).setOnes();
  steps.bottomRows(probes) = -steps.topRows(probes);
  Ellipsoid shape = Ellipsoid::along_axes(middle.position, middle.scale, k);
  const Points slopes = Population(target, Extent::all_rows, static_cast<int>(2 * probes))
                            .evaluate(shape.colour(steps))
                            .gradients();
  const MatrixXd bends =
      (slopes.bottomRows(probes) - slopes.topRows(probes)) / 2 * middle.scale.asDiagonal();

  const Eigen::VectorXd variances =
      bends.cwiseProduct(steps.topRows(probes)).colwise().sum().tail(d - k).cwiseInverse();
  const MatrixXd pulls = -(variances.asDiagonal() * bends.topRightCorner(k, d - k).transpose());
  const MatrixXd marginal = bends.topLeftCorner(k, k) + bends.topRightCorner(k, d - k) * pulls;
  const Eigen::LLT<MatrixXd> cholesky((marginal + marginal.transpose()) / 2);
  if (cholesky.info() != Eigen::Success || !marginal.allFinite() || !(variances.minCoeff() > 0))
    return std::nullopt;
  shape.stretch(cholesky.solve(MatrixXd::Identity(k, k)), pulls, variances);
  return shape;
}

std::optional<Ellipsoid> ascend_hubs(Target& target, Summit start) {
  Population probe(target, Extent::all_rows, 1);
  for (int step = 0; step < most_ascents; ++step) {
    std::optional<Ellipsoid> shape = measure_hubs(target, start);
    if (!shape) break;
    const Points gradient = probe.evaluate(start.position.transpose()).gradients();
    Points move(1, gradient.cols());
    move << gradient * shape->factor,
        gradient.rightCols(shape->spokes.size()) * shape->spokes.asDiagonal();
    start.position = shape->centre = shape->colour(move).transpose();
    if (move.squaredNorm() < last_ascent) return shape;
  }
  return std::nullopt;
}

}  // namespace kilochain
