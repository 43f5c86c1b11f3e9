#include "host/evidence/measure.hpp"

#include <algorithm>
#include <cmath>

namespace kilochain {

using Eigen::ArrayXd;
using Eigen::Index;

double SampledPosterior::budget() const {
  const double width = target.device().geometry().search_width;
  return std::max(3e9 * width,
                  8 * sampler.work_per_draw() * static_cast<double>(draws.positions.rows()));
}

Measure log_mean(const ArrayXd& log_weights, double fewest_effective) {
  const ArrayXd logs = log_weights.isFinite().select(log_weights, -1e300);
  const double peak = logs.maxCoeff();
  const ArrayXd weights = (logs - peak).max(-700).exp();
  if (peak == -1e300 || weights.sum() * weights.sum() < fewest_effective * weights.square().sum())
    return {};
  return {peak + std::log(weights.mean()), error_across_chains(weights / weights.mean())};
}

double error_across_chains(const ArrayXd& values) {
  const auto count = static_cast<double>(values.size());
  return std::sqrt((values - values.mean()).square().sum() / (count * (count - 1)));
}

ArrayXd log_density_of_all_labellings(const SampledPosterior& posterior, const Points& points) {
  const Index batch = std::min<Index>(points.rows(), 1024);
  const auto probes = posterior.sampler.new_population(static_cast<int>(batch));
  const bool with_gradients = posterior.sampler.precision().needs_gradients;
  ArrayXd result(points.rows());
  for (Index first = 0; first < points.rows(); first += batch) {
    const Index size = std::min(batch, points.rows() - first);
    Eigen::ArrayXXd terms(size, posterior.found.labellings.count());
    for (Index labelling = 0; labelling < terms.cols(); ++labelling) {
      const Eigen::VectorXd labels =
          Eigen::VectorXd::Constant(size, static_cast<double>(labelling));
      terms.col(labelling) =
          probes->evaluate(points.middleRows(first, size), with_gradients, labels)
              .log_density()
              .max(-1e300);
    }
    result.segment(first, size) = log_sum_exp(terms);
    posterior.target.report_or_stop(
        "weighing", static_cast<double>(first) / static_cast<double>(points.rows()));
  }
  return result;
}

}  // namespace kilochain
