#include "host/inference/precision.hpp"

#include <algorithm>
#include <cmath>

namespace kilochain {

PrecisionCheck::PrecisionCheck(Target& target, Extent exact, Points points)
    : target_(target),
      points_(std::move(points)),
      heights_(Population(target, exact, static_cast<int>(points_.rows()))
                   .evaluate(points_, false)
                   .log_density()) {}

Eigen::ArrayX<bool> PrecisionCheck::matters(const Eigen::ArrayXd& heights) const {
  return heights > heights_.maxCoeff() - 50 - 2 * target_.dimension();
}

bool PrecisionCheck::keeps_gradients_in_single() const {
  const Eigen::Index count = std::min<Eigen::Index>(points_.rows(), kernels::block_chains);
  const Points points = points_.topRows(count);
  Population probes(target_, Extent::search_rows, static_cast<int>(count));
  const Eigen::ArrayXXd exact = probes.evaluate(points).gradients();
  probes.use_single_precision(true);
  const Eigen::ArrayXXd rough = probes.evaluate(points).gradients();
  const Eigen::ArrayXX<bool> counted =
      matters(heights_).head(count).replicate(1, exact.cols()) && exact.isFinite();
  const auto size = [&](const Eigen::ArrayXXd& values) -> Eigen::ArrayXXd {
    return counted.select(values.abs(), 0).colwise().sum();
  };
  return (size(rough - exact) <= 0.1 * size(exact)).all();
}

bool PrecisionCheck::passes(Precision& way, double tolerance) const {
  Population probes(target_, way.extent, static_cast<int>(points_.rows()));
  probes.use_single_precision(way.single);
  const Eigen::ArrayXd rough = probes.evaluate(points_, way.needs_gradients).log_density();
  const Eigen::ArrayX<bool> counted = matters(heights_.max(rough));
  const auto count = static_cast<double>(counted.count());
  const Eigen::ArrayXd errors = counted.select(rough - heights_, 0);
  way.offset = errors.sum() / count;
  const double noise =
      std::sqrt(counted.select(errors - way.offset, 0).square().sum() / (count - 1));
  // A constant offset leaves the posterior alone, but a large one is a sign of lost digits.
  return noise < tolerance && std::abs(way.offset) < 100 * tolerance;
}

Precision PrecisionCheck::cheapest() const {
  const bool allows_single = keeps_gradients_in_single();
  for (Precision way :
       {Precision{Extent::coarse_rule, true}, Precision{Extent::coarse_rule, false},
        Precision{Extent::fine_rule, true}, Precision{Extent::fine_rule, false},
        Precision{Extent::fitted_rule, true}, Precision{Extent::fitted_rule, false},
        Precision{Extent::all_rows, true}, Precision{Extent::all_rows, true, true}}) {
    if (way.single && !allows_single) continue;
    // With a margin, so that the checks made later on the chains' own draws seldom undo the choice.
    if (target_.has(way.extent) && passes(way, way.needs_gradients ? 0.008 : 0.004)) return way;
  }
  return {};
}

}  // namespace kilochain
