#include "host/inference/exploration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::VectorXd;

/// The particles that no peak accounts for, and the log of the mass that their islands give them.
std::pair<Points, double> stray_particles(const Exploration& found) {
  const Points particles = found.labellings.folded(found.islands.particles.positions());
  const auto d = static_cast<double>(particles.cols());
  ArrayXd nearest = ArrayXd::Constant(particles.rows(), std::numeric_limits<double>::infinity());
  for (const Peak& peak : found.peaks)
    nearest = nearest.min(peak.shape.squared_distances(particles));
  const ArrayXd& evidences = found.islands.log_evidence;
  std::vector<Index> strays;
  double mass = 0;
  for (Index i = 0; i < particles.rows(); ++i) {
    const double relative = evidences(i / found.islands.size()) - evidences.maxCoeff();
    if (nearest(i) > 3 * d + 20 && relative > -5) {
      strays.push_back(i);
      mass += std::exp(relative) / static_cast<double>(particles.rows());
    }
  }
  return {particles(strays, Eigen::all),
          std::log(mass) + evidences.maxCoeff() - found.labellings.log_multiplicity()};
}

}  // namespace

Exploration around_one_peak(Target& target, const Ellipsoid& shape, double height,
                            Evaluated particles, Points typical) {
  PeakList list(target);
  list.insert(shape, height);
  const PrecisionCheck check(target, Extent::all_rows, std::move(typical));
  Islands none{std::move(particles),
               ArrayXd::Constant(1, -std::numeric_limits<double>::infinity())};
  return {list.peaks(), list.labellings(), std::move(none), check.cheapest()};
}

Proposal fit_proposal(Target& target, const Exploration& found) {
  const double heaviest = found.peaks.front().log_mass;
  Proposal proposal;
  for (const Peak& peak : found.peaks) {
    proposal.components.push_back({peak.shape, std::exp(peak.log_mass - heaviest)});
  }
  // A plain starts level with the best peak, and the first jumps tell its true weight.
  proposal.components.insert(proposal.components.end(), found.plains.begin(), found.plains.end());
  const auto [strays, log_mass] = stray_particles(found);
  if (!target.has(Extent::search_rows) && strays.rows() >= 8 && log_mass > heaviest - 6 &&
      target.is_dense()) {
    const VectorXd centre = strays.colwise().mean();
    const VectorXd spread =
        (strays.rowwise() - centre.transpose()).colwise().stableNorm() / std::sqrt(strays.rows());
    proposal.components.push_back(
        {Ellipsoid::along_axes(centre, spread + found.peaks.front().shape.scale(), target.hubs()),
         std::exp(std::min(log_mass - heaviest, 1.0))});
  }
  double total = 0;
  for (const StudentComponent& component : proposal.components) total += component.weight;
  for (StudentComponent& component : proposal.components) component.weight /= total;
  proposal.weigh_labellings(target.model(), found.labellings);
  return proposal;
}

}  // namespace kilochain
