#include "host/evidence/direct.hpp"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

double log_sum(const ArrayXd& logs) { return log_sum_exp(logs.transpose())(0); }

/// Each mode integrates its own share of the density, on a grid in its whitened coordinates. There
/// z = sinh(t), with t evenly spaced up to 5, so the grid reaches 74 standard deviations.
double trapezoid(const SampledPosterior& posterior, Index per_axis) {
  const Proposal& modes = posterior.sampler.tuning().metric;
  const Index d = posterior.target.dimension();
  const ArrayXd t = ArrayXd::LinSpaced(per_axis, -5, 5);
  const ArrayXd z = t.sinh();
  const ArrayXd log_widths = (t.cosh() * (t(1) - t(0))).log();
  Points grid(static_cast<Index>(std::pow(per_axis, d)), d);
  ArrayXd log_volumes = ArrayXd::Zero(grid.rows());
  for (Index point = 0; point < grid.rows(); ++point) {
    for (Index axis = 0, rest = point; axis < d; ++axis, rest /= per_axis) {
      grid(point, axis) = z(rest % per_axis);
      log_volumes(point) += log_widths(rest % per_axis);
    }
  }
  ArrayXd parts(std::ssize(modes.components));
  for (Index m = 0; m < parts.size(); ++m) {
    const Ellipsoid& shape = modes.components[m].shape;
    const Points points = shape.colour(grid);
    parts(m) = shape.log_determinant() +
               log_sum(log_density_of_all_labellings(posterior, points) + log_volumes +
                       modes.responsibilities(points).col(m).max(1e-300).log());
  }
  return log_sum(parts);
}

/// Uniform in the ball of radius `radius` in the shape's whitened coordinates.
Points draws_in_ball(const Ellipsoid& shape, double radius, Index count, RandomEngine& random) {
  Points z = Points::NullaryExpr(count, shape.centre.size(), [&] { return random.normal(); });
  for (auto row : z.rowwise())
    row *= radius * std::pow(random.uniform(), 1 / static_cast<double>(z.cols())) / row.norm();
  return shape.colour(z);
}

}  // namespace

Measure quadrature(const SampledPosterior& posterior) {
  const int d = posterior.target.dimension();
  Index per_axis = 17;
  Measure measure{trapezoid(posterior, per_axis)};
  // Two grids can agree by chance where the density has an edge, so the change before counts too.
  for (double change = 1; measure.error > goal_error / 10 && std::pow(2 * per_axis, d) < 3e6;) {
    per_axis = 2 * per_axis - 1;
    const double finer = trapezoid(posterior, per_axis);
    const double before = std::exchange(change, std::abs(finer - measure.value));
    measure = {finer, std::max({change, before / 4, 1e-4})};
  }
  measure.value += posterior.log_correction();
  return measure;
}

Measure prior_monte_carlo(const SampledPosterior& posterior) {
  constexpr int batch = 4096;
  Target& target = posterior.target;
  RandomEngine random(target.options().seed, Stream::evidence);
  Population probes(target, Extent::all_rows, batch);
  const double most = std::clamp(4 * posterior.budget() / target.work(Extent::all_rows), 1e5, 2e7);
  ArrayXd logs;
  Measure measure;
  for (Index done = 0; measure.error > goal_error && static_cast<double>(done) < most;) {
    logs.conservativeResize(std::max<Index>(2 * done, batch));
    for (; done < logs.size(); done += batch) {
      logs.segment(done, batch) =
          probes.evaluate(target.model().prior_draws(batch, random), false).log_likelihood();
      target.report_or_stop("weighing", static_cast<double>(done) / most);
    }
    measure = log_mean(logs);
  }
  return measure;
}

/// Counting neighbours gives the posterior's density in whatever coordinates they are counted in,
/// so it is compared with the unnormalised density in those same coordinates, folded alike.
Measure neighbour_count(const SampledPosterior& posterior) {
  const Draws& draws = posterior.draws;
  const auto& modes = posterior.sampler.tuning().metric.components;
  const StudentComponent& heaviest =
      *std::ranges::max_element(modes, {}, &StudentComponent::weight);
  const ArrayXd distances = heaviest.shape.squared_distances(draws.positions).sqrt();
  std::vector<double> sorted(distances.begin(), distances.end());
  const auto edge = sorted.begin() +
                    static_cast<Index>(0.7 * heaviest.weight * static_cast<double>(sorted.size()));
  std::ranges::nth_element(sorted, edge);
  const double radius = *edge;
  const ArrayXd inside = (distances < radius).cast<double>();
  const ArrayXd shares =
      Eigen::Map<const Eigen::ArrayXXd>(inside.data(), draws.chains, draws.per_chain())
          .rowwise()
          .mean();

  RandomEngine random(posterior.target.options().seed, Stream::evidence);
  const Measure height = log_mean(log_density_of_all_labellings(
      posterior, draws_in_ball(heaviest.shape, radius, 32768, random)));
  const double d = posterior.target.dimension();
  const double log_volume = heaviest.shape.log_determinant() +
                            d * std::log(radius * std::sqrt(std::numbers::pi)) -
                            boost::math::lgamma(d / 2 + 1);
  return {height.value + log_volume - std::log(shares.mean()) + posterior.log_correction(),
          std::hypot(height.error, error_across_chains(shares / shares.mean()))};
}

double laplace(const SampledPosterior& posterior) {
  const std::vector<Peak>& peaks = posterior.found.peaks;
  return log_sum(
             ArrayXd::NullaryExpr(std::ssize(peaks), [&](Index i) { return peaks[i].log_mass; })) +
         posterior.found.labellings.log_multiplicity();
}

}  // namespace kilochain
