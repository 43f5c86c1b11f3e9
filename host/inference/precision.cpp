#include "host/inference/precision.hpp"

#include <cmath>

namespace kilochain {

PrecisionCheck::PrecisionCheck(Target& target, Extent exact, Points points)
    : target_(target),
      points_(std::move(points)),
      heights_(Population(target, exact, static_cast<int>(points_.rows()))
                   .evaluate(points_, false)
                   .log_density()) {}

bool PrecisionCheck::passes(Precision& way, double tolerance) const {
  Population probes(target_, way.extent, static_cast<int>(points_.rows()));
  probes.use_single_precision(way.single);
  const Eigen::ArrayXd rough = probes.evaluate(points_, way.needs_gradients).log_density();
  // Points that neither density gives any weight do not matter.
  const auto counted =
      (heights_.max(rough) > heights_.maxCoeff() - 50 - 2 * target_.dimension()).eval();
  const auto count = static_cast<double>(counted.count());
  const Eigen::ArrayXd errors = counted.select(rough - heights_, 0);
  way.offset = errors.sum() / count;
  const double noise =
      std::sqrt(counted.select(errors - way.offset, 0).square().sum() / (count - 1));
  // A constant offset leaves the posterior alone, but a large one is a sign of lost digits.
  return noise < tolerance && std::abs(way.offset) < 100 * tolerance;
}

Precision PrecisionCheck::cheapest() const {
  for (Precision way :
       {Precision{Extent::coarse_rule, true}, Precision{Extent::coarse_rule, false},
        Precision{Extent::fine_rule, true}, Precision{Extent::fine_rule, false},
        Precision{Extent::fitted_rule, true}, Precision{Extent::fitted_rule, false},
        Precision{Extent::all_rows, true}, Precision{Extent::all_rows, true, true}}) {
    // With a margin, so that the checks made later on the chains' own draws seldom undo the choice.
    if (target_.has(way.extent) && passes(way, way.needs_gradients ? 0.008 : 0.004)) return way;
  }
  return {};
}

}  // namespace kilochain
