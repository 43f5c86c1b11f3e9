#include "host/inference/precision.hpp"

#include <cmath>

namespace kilochain {

Precision choose_precision(Target& target, const Points& points) {
  Population probes(target, Extent::all_rows, static_cast<int>(points.rows()));
  const Evaluated exact = probes.evaluate(points);
  probes.use_single_precision(true);
  const Evaluated rounded = probes.evaluate(points);

  const Eigen::ArrayXd heights = exact.log_density();
  const auto counted = (heights > heights.maxCoeff() - 50 - 2 * target.dimension()).eval();
  const auto count = static_cast<double>(counted.count());
  const Eigen::ArrayXd errors = counted.select(rounded.log_density() - heights, 0);
  const double offset = errors.sum() / count;
  const double noise = std::sqrt(counted.select(errors - offset, 0).square().sum() / (count - 1));
  const bool gradients_finite = (!counted || rounded.gradients().array().isFinite().rowwise().all()).all();
  // A constant offset leaves the posterior alone, but a large one is a sign of lost digits.
  if (noise < 0.01 && std::abs(offset) < 1 && gradients_finite) return {true, offset};
  return {};
}

}  // namespace kilochain
