#include "host/inference/regression.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <limits>

#include "host/inference/rule.hpp"

namespace kilochain {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int most_newton_steps = 60;
/// In units of the present guess at the posterior's shape.
constexpr double difference_step = 1e-3;
constexpr double newton_tolerance = 0.02;
/// Where the priors hold the coefficients away from the data, a larger noise can take up the misfit
/// and make a second peak. That needs a change in the noise, of this much in each row's term.
constexpr double harmless_misfit = 0.1;

/// The gradient, and minus the Hessian, in whitened coordinates.
struct Quadratic {
  VectorXd slope;
  MatrixXd curvature;

  Quadratic(const Points& gradients, const Ellipsoid& shape)
      : slope(gradients.row(0) * shape.factor),
        curvature(-(gradients.bottomRows(slope.size()).rowwise() - gradients.row(0)) *
                  shape.factor / difference_step) {
    curvature = ((curvature + curvature.transpose()) / 2).eval();
  }
};

class Newton {
 public:
  explicit Newton(Target& target)
      : target_(target),
        shape_(Ellipsoid::along_axes(VectorXd::Zero(target.dimension()),
                                     VectorXd::Ones(target.dimension()), target.hubs())) {}

  /// Whether it came to rest on a peak.
  bool converge(Extent extent) {
    Population probes(target_, extent, target_.dimension() + 1);
    Population line(target_, extent, kernels::block_chains);
    for (int step = 0; step < most_newton_steps; ++step) {
      target_.report_or_stop("searching", 0);
      probe(probes);
      if (!std::isfinite(height())) return false;
      const Quadratic local(probed_.gradients(), shape_);
      if (!local.curvature.allFinite()) {
        shape_.factor *= difference_step;
        continue;
      }
      const auto [inverse, concave] = inverse_of(local.curvature);
      const VectorXd move = inverse * local.slope;
      const bool shape_holds = (inverse.diagonal().array().log().abs() < 3).all();
      const bool at_rest = concave && shape_holds && move.dot(local.slope) < newton_tolerance;
      likelihood_ = Quadratic(probed_.likelihood_gradients(), shape_);
      if (!at_rest) search_line(line, shape_.factor * move);
      shape_.stretch(inverse);
      if (at_rest) return true;
    }
    return false;
  }

  /// How far the log likelihood could still rise without the priors.
  double misfit() const {
    const Quadratic& own = likelihood_.value();
    const Index d = own.slope.size();
    const Eigen::LLT<MatrixXd> solver(own.curvature + 1e-4 * MatrixXd::Identity(d, d));
    return solver.info() == Eigen::Success ? own.slope.dot(solver.solve(own.slope)) / 2
                                           : std::numeric_limits<double>::infinity();
  }

  const Ellipsoid& shape() const { return shape_; }
  double height() const { return probed_.log_density()(0); }
  const Evaluated& probed() const { return probed_; }

 private:
  void probe(Population& probes) {
    const Index d = target_.dimension();
    Points steps = Points::Zero(d + 1, d);
    steps.bottomRows(d).diagonal().setConstant(difference_step);
    probed_ = probes.evaluate(shape_.colour(steps));
  }

  /// Where the density curves upwards, the size of that curvature still makes a step that rises.
  static std::pair<MatrixXd, bool> inverse_of(const MatrixXd& curvature) {
    const Eigen::LLT<MatrixXd> cholesky(curvature);
    if (cholesky.info() == Eigen::Success)
      return {cholesky.solve(MatrixXd::Identity(curvature.rows(), curvature.rows())), true};
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(curvature);
    const Eigen::ArrayXd sizes = solver.eigenvalues().cwiseAbs();
    const VectorXd inverses = sizes.max(1e-8 * sizes.maxCoeff()).inverse();
    return {solver.eigenvectors() * inverses.asDiagonal() * solver.eigenvectors().transpose(),
            false};
  }

  /// Each chain tries one multiple of the step, from 64 down by halves.
  void search_line(Population& line, const VectorXd& step) {
    const VectorXd multiples = VectorXd::NullaryExpr(
        line.count(), [](Index i) { return std::ldexp(64.0, -static_cast<int>(i)); });
    const Points trials = (multiples * step.transpose()).rowwise() + shape_.centre.transpose();
    Index best = 0;
    if (line.evaluate(trials, false).log_density().maxCoeff(&best) > height())
      shape_.centre = trials.row(best);
  }

  Target& target_;
  Ellipsoid shape_;
  Evaluated probed_;
  std::optional<Quadratic> likelihood_;
};

}  // namespace

std::optional<Exploration> solve_regression(Target& target, RandomEngine& random) {
  const Linearity form = target.model().linearity();
  if (!target.is_dense() || (form != Linearity::concave && form != Linearity::noisy))
    return std::nullopt;
  Newton newton(target);
  if (target.has(Extent::search_rows) && !newton.converge(Extent::search_rows)) return std::nullopt;
  if (!newton.converge(Extent::coarse_rule)) return std::nullopt;
  if (form == Linearity::noisy && !(newton.misfit() < harmless_misfit * target.total_weight()))
    return std::nullopt;

  if (target.has(Extent::fitted_rule)) fit_rule(target, {newton.shape()}, random);
  Exploration found = around_one_peak(target, newton.shape(), newton.height(), newton.probed(),
                                      newton.shape().normal_draws(kernels::block_chains, random));
  found.is_complete = true;
  return found;
}

}  // namespace kilochain
