#include "host/inference/skewness.hpp"

#include <tbb/parallel_for.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "kernels/skew.hpp"

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using kernels::Skew;

/// Of n correlated draws of a normal, the skewness has about this variance, over n.
constexpr double skewness_noise = 12;
/// Further out, a draw counts as if it were here.
constexpr double farthest_draw = 4;
/// The mean square of the gradient's misfit, in whitened units, beyond which a spoke is not
/// matched.
constexpr double largest_misfit = 0.3;
constexpr int matching_steps = 3;
constexpr Index points_per_slope = 4;

double within_range(double skew) { return std::clamp(skew, -Skew::largest, Skew::largest); }

/// The spoke y = shift + scale * bend(z, skew), with z standard normal.
struct SpokeFit {
  VectorXd slopes;  ///< of the shift, on 1 and on the whitened hubs
  double scale = 1;
  double skew = 0;
  double misfit = 0;
};

/// To first order, a shift s, a precision lower by p and a skew c add s + p y + c (y^2 - 1) / 2 to
/// the gradient. Each step regresses what is left of it on those terms.
SpokeFit match_spoke(const ArrayXd& values, const ArrayXd& gradients, const MatrixXd& terms,
                     const MatrixXd& regression) {
  SpokeFit fit{VectorXd::Zero(terms.cols())};
  for (int step = 0; step < matching_steps; ++step) {
    const ArrayXd y = (values - (terms * fit.slopes).array()) / fit.scale;
    ArrayXd left = gradients * fit.scale + y.unaryExpr([c = fit.skew](double value) {
      return c == 0 ? value : Skew::steepness(Skew::straighten(value, c).z, 1.0, c);
    });
    const auto take_out = [&left](const ArrayXd& term) {
      const double amount = (left * term).sum() / term.square().sum();
      left -= amount * term;
      return amount;
    };
    const double precision = std::max(1 - take_out(y), 0.25);
    const VectorXd shift = regression * left.matrix();
    left -= (terms * shift).array();
    fit.skew = within_range(fit.skew + take_out((y.square() - 1) / 2));
    fit.slopes += shift * (fit.scale / precision);
    fit.scale /= std::sqrt(precision);
    fit.misfit = left.square().mean();
  }
  return fit;
}

}  // namespace

void skew_hubs(StudentComponent& component, const Points& draws) {
  const Ellipsoid& shape = component.shape;
  if (component.skews.size() == 0) component.skews.setZero(draws.cols());
  const Ellipsoid hubs{shape.centre.head(shape.hubs()), shape.factor.topRows(shape.hubs())};
  const Points whitened = hubs.whiten(draws.leftCols(shape.hubs()));
  const double noise = skewness_noise / static_cast<double>(draws.rows());
  for (Index i = 0; i < shape.hubs(); ++i) {
    ArrayXd y = whitened.col(i).array().min(farthest_draw).max(-farthest_draw);
    y -= y.mean();
    const double skewness = y.cube().mean() / std::pow(y.square().mean(), 1.5);
    const double signal = skewness * skewness / noise;
    component.skews(i) = signal > 4 ? within_range(skewness * (1 - 1 / signal)) : 0;
  }
}

void match_spokes(StudentComponent& component, const Evaluated& points) {
  Ellipsoid& shape = component.shape;
  if (component.skews.size() == 0) component.skews.setZero(points.dimension);
  const Points whitened = shape.whiten(points.positions());
  const Points gradients = points.gradients();
  const Index sloped = whitened.rows() > points_per_slope * shape.hubs() ? shape.hubs() : 0;
  MatrixXd terms(whitened.rows(), 1 + sloped);
  terms << VectorXd::Ones(whitened.rows()), whitened.leftCols(sloped);
  const Eigen::LLT<MatrixXd> solver(terms.transpose() * terms);
  if (solver.info() != Eigen::Success) return;
  const MatrixXd regression = solver.solve(terms.transpose());
  tbb::parallel_for(shape.hubs(), whitened.cols(), [&](Index i) {
    double& scale = shape.spokes(i - shape.hubs());
    const SpokeFit fit = match_spoke(whitened.col(i), gradients.col(i) * scale, terms, regression);
    const bool fits = fit.misfit < largest_misfit && fit.slopes.allFinite();
    component.skews(i) = fits ? fit.skew : 0;
    if (!fits) return;
    shape.centre(i) += scale * fit.slopes(0);
    shape.factor.row(i).head(sloped) += scale * fit.slopes.tail(sloped);
    scale *= fit.scale;
  });
}

}  // namespace kilochain
