#include "host/inference/anchoring.hpp"

namespace kilochain {

void anchor_coordinates(Target& target, const Summit& best) {
  const std::vector<CoordinateRange> ranges = target.model().anchored_ranges();
  const Eigen::VectorXd step = 1e-3 * best.scale.cwiseMin(1);
  Points probes = best.position.transpose().replicate(std::ssize(ranges) + 1, 1);
  for (Eigen::Index i = 0; i < std::ssize(ranges); ++i) {
    probes.row(i + 1).segment(ranges[i].first, ranges[i].size) +=
        step.segment(ranges[i].first, ranges[i].size);
  }
  const Points slopes = Population(target, Extent::all_rows, static_cast<int>(probes.rows()))
                            .evaluate(probes)
                            .likelihood_gradients();
  Eigen::VectorXd curvature = Eigen::VectorXd::Zero(target.dimension());
  for (Eigen::Index i = 0; i < std::ssize(ranges); ++i) {
    const auto range = Eigen::seqN(ranges[i].first, ranges[i].size);
    curvature(range) =
        (slopes(0, range) - slopes(i + 1, range)).transpose().cwiseQuotient(step(range));
  }
  target.model().anchor(best.position, slopes.row(0), curvature);
  target.reload_constants();
}

}  // namespace kilochain
