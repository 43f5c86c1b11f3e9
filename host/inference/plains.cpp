#include "host/inference/plains.hpp"

#include <cmath>
#include <map>
#include <random>

namespace kilochain {
namespace {

using Eigen::Index;

constexpr int first_trials = 2048;
constexpr int plain_trials = 32768;
/// A peak's volume is seldom under e^-22 of the prior's, so beyond this loss of log likelihood the
/// plain has no share.
constexpr double greatest_loss = 26;

struct Trials {
  Points points;
  Eigen::ArrayXd log_likelihoods;
};

Trials with_orbit_from_prior(Population& probes, Model& model, const Eigen::VectorXd& centre,
                             const std::vector<int>& orbit, int count, RandomEngine& random) {
  Trials trials{centre.transpose().replicate(count, 1), Eigen::ArrayXd(count)};
  trials.points(Eigen::all, orbit) = model.prior_draws(count, random)(Eigen::all, orbit);
  for (Index first = 0; first < count; first += probes.count()) {
    const Eigen::ArrayXd found =
        probes.evaluate(trials.points.middleRows(first, probes.count()), false).log_likelihood();
    trials.log_likelihoods.segment(first, probes.count()) = found.isFinite().select(found, -1e300);
  }
  return trials;
}

/// The bumps that stand out are peaks, which have shapes of their own, so weights are capped at
/// that of the 32nd best.
std::vector<Index> resampled(const Trials& trials, Index count, RandomEngine& random) {
  Eigen::ArrayXd sorted = trials.log_likelihoods;
  std::nth_element(sorted.begin(), sorted.end() - 32, sorted.end());
  const Eigen::ArrayXd weights =
      (trials.log_likelihoods - sorted(sorted.size() - 32)).min(0).max(-700).exp();
  std::discrete_distribution<Index> choose(weights.begin(), weights.end());
  std::vector<Index> chosen(count);
  std::ranges::generate(chosen, [&] { return choose(random); });
  return chosen;
}

}  // namespace

std::vector<StudentComponent> find_plains(Target& target, const PeakList& list,
                                          bool single_precision, RandomEngine& random) {
  const Peak& best = list.peaks().front();
  const Labellings& labellings = list.labellings();
  const Ellipsoid peak = best.shape.permuted(labellings.to_model()[best.labelling]);
  Population probes(target, Extent::all_rows, first_trials);
  probes.use_single_precision(single_precision);
  const double height = probes.evaluate(peak.centre.transpose(), false).log_likelihood()(0);

  std::vector<StudentComponent> plains;
  for (const std::vector<int>& orbit : target.model().orbit_coordinates()) {
    const auto trials = [&](int count) {
      return with_orbit_from_prior(probes, target.model(), peak.centre, orbit, count, random);
    };
    if (trials(first_trials).log_likelihoods.maxCoeff() < height - greatest_loss) continue;
    const Trials many = trials(plain_trials);
    Points points = peak.normal_draws(4096, random);
    points(Eigen::all, orbit) = many.points(resampled(many, points.rows(), random), orbit);
    std::map<SignedPermutation, std::vector<Index>> by_order;
    for (Index i = 0; i < points.rows(); ++i)
      by_order[labellings.folding(points.row(i))].push_back(i);
    for (const auto& [order, members] : by_order) {
      const double share = static_cast<double>(members.size()) / static_cast<double>(points.rows());
      if (share > 0.02)
        plains.push_back({shape_of(permuted(points(members, Eigen::all), order)), share});
    }
  }
  return plains;
}

}  // namespace kilochain
