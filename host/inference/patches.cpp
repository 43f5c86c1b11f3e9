#include "host/inference/patches.hpp"

#include <algorithm>
#include <cmath>

#include "host/inference/curvature.hpp"

namespace kilochain {
namespace {

constexpr Eigen::Index examined_draws = 2048;
constexpr int most_patches = 16;
/// In log(p / q), above the median draw.
constexpr double sticky_excess = 3;
constexpr double least_patch_weight = 0.002;

}  // namespace

std::vector<StudentComponent> find_patches(Target& target, const Precision& precision,
                                           const Labellings& labellings, Proposal proposal,
                                           const Draws& draws) {
  using Eigen::ArrayXd;
  const Eigen::Index count = std::min(examined_draws, draws.positions.rows());
  const auto chosen = Eigen::seqN(0, count, (draws.positions.rows() / count - 1) | 1);
  const Points points = draws.positions(chosen, Eigen::all);
  const Points unfolded = labellings.unfolded(points, draws.labellings(chosen));
  const ArrayXd heights = Population(target, precision.extent, static_cast<int>(count))
                              .evaluate(unfolded, false)
                              .log_density();
  ArrayXd excess = heights - proposal.log_densities(points);
  ArrayXd sorted = excess;
  std::nth_element(sorted.begin(), sorted.begin() + count / 2, sorted.end());
  const double typical = sorted(count / 2);
  excess -= typical;

  Population probes(target, precision.extent, 2 * target.dimension());
  const Ellipsoid heaviest =
      std::ranges::max_element(proposal.components, {}, &StudentComponent::weight)->shape;
  std::vector<StudentComponent> patches;
  Eigen::Index worst = 0;
  while (std::ssize(patches) < most_patches && excess.maxCoeff(&worst) > sticky_excess) {
    const Summit place{unfolded.row(worst), heaviest.scale(), heights(worst)};
    const Ellipsoid shape =
        measure_peak(probes, place, target.hubs()).permuted(labellings.folding(place.position));
    proposal.components = {{shape, least_patch_weight}};
    const ArrayXd patched = heights - typical - proposal.log_densities(points);
    const double share =
        static_cast<double>((patched < excess && excess > 1).count()) / static_cast<double>(count);
    excess = excess.min(patched);
    excess(worst) = 0;
    if (std::isfinite(shape.log_determinant()))
      patches.push_back({shape, std::max(share, least_patch_weight)});
  }
  return patches;
}

}  // namespace kilochain
