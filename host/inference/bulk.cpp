#include "host/inference/bulk.hpp"

#include <cmath>

#include "host/inference/anchoring.hpp"
#include "host/inference/curvature.hpp"

namespace kilochain {
namespace {

constexpr double annealing_growth = 0.08;
constexpr int settling_steps = 8;
/// In the log density. Optimisers stop at gains of a hundredth, so they can bear little more.
constexpr double search_noise = 0.02;
constexpr int most_rounds = 12;
constexpr double settled_drift = 1.5;
/// A block of particles measures a centre and a log scale with mean squared errors of about 0.04.
constexpr double standard_mismatch = 0.1;

Summit best_particle(const Islands& islands) {
  Eigen::Index best = 0;
  const double height = islands.particles.log_density().maxCoeff(&best);
  return {islands.particles.positions().row(best), islands.scale, height};
}

/// Anchored values that look like standard normals are taken for that, which is more exact than
/// any estimate of thousands of them.
Summit middle_of(const Islands& islands, const std::vector<CoordinateRange>& anchored) {
  Summit middle = best_particle(islands);
  middle.position = islands.particles.positions().colwise().mean();
  for (const auto [first, size] : anchored) {
    auto centre = middle.position.segment(first, size);
    auto scale = middle.scale.segment(first, size);
    if (centre.array().square().mean() < standard_mismatch &&
        scale.array().log().square().mean() < standard_mismatch) {
      centre.setZero();
      scale.setOnes();
    }
  }
  return middle;
}

std::vector<Summit> climb_part(Target& target, bool single, const Points& starts,
                               CoordinateRange moving) {
  if (moving.size == 0) return {};
  return climb(target, Extent::all_rows, single, starts, target.prior_scale(), 1, moving);
}

/// Groups trade off against other groups, and against other coefficients, along ridges that can be
/// too long for chains to travel or to measure.
bool has_ridges(const Target& target) {
  const Model& model = target.model();
  const std::vector<CoordinateRange> last = model.last_grouping();
  const Linearity form = model.linearity();
  return target.is_determined() && !last.empty() && target.hubs() == last[0].first &&
         (target.hubs() > model.shared_dimension() ||
          (form != Linearity::none && form != Linearity::one_way));
}

/// The highest point that any particle reaches.
std::optional<Summit> top_of_ridges(Target& target, bool single, const Points& points) {
  const auto summits = climb_part(target, single, points, {0, target.dimension()});
  if (summits.empty()) return std::nullopt;
  return summits.front();
}

/// Anchors the groups at their best values for the shared parameters of the particles. Their
/// coordinates are then close to standard normals.
void anchor_particles(Target& target, bool single, Points& points, RandomEngine& random) {
  const std::vector<CoordinateRange> anchored = target.model().anchored_ranges();
  if (anchored.empty()) return;
  const int shared = target.model().shared_dimension();
  const auto summits = climb_part(target, single, points, {shared, target.dimension() - shared});
  if (summits.empty()) return;
  anchor_coordinates(target, summits[summits.size() / 2]);
  for (const auto [first, size] : anchored) {
    for (double& u : points.middleCols(first, size).reshaped()) u = size > 1 ? random.normal() : 0;
  }
}

/// Puts the shared parameters near their best values for each particle's latent ones, as in
/// stochastic expectation-maximisation. HMC would crawl there, since they are many sd away.
void fit_shared(Target& target, bool single, Points& points, RandomEngine& random) {
  const int shared = target.model().shared_dimension();
  const auto summits = climb_part(target, single, points, {0, shared});
  for (Eigen::Index i = 0; i < points.rows() && !summits.empty(); ++i) {
    const Summit& summit = summits[i % (summits.size() - summits.size() / 4)];
    points.row(i) = summit.position;
    for (int k = 0; k < shared; ++k) points(i, k) += summit.scale(k) * random.normal();
  }
}

/// Whether the shared parameters have stopped drifting, by the measure of their spread.
bool has_settled(const Points& before, const Points& after, int shared) {
  const Eigen::ArrayXd drift = (after - before).leftCols(shared).colwise().mean();
  return (drift.abs() < settled_drift * robust_scale(after.leftCols(shared)).array()).all();
}

bool suits_single_precision(Target& target, const Islands& islands) {
  if (!std::isfinite(islands.log_evidence(0))) return false;
  const PrecisionCheck check(target, Extent::all_rows, islands.particles.positions());
  Precision way{Extent::all_rows, true, true};
  return check.passes(way, search_noise) && check.keeps_gradients_in_single();
}

}  // namespace

std::optional<Exploration> anneal_to_bulk(Target& target, RandomEngine& random) {
  const Points drawn = target.model().prior_draws(kernels::block_chains, random);
  target.set_prior_scale(robust_scale(drawn));
  TemperingPlan plan{Extent::all_rows, target.callers_likelihood() == nullptr, 1, 1,
                     annealing_growth};
  Islands islands = temper(target, drawn, plan, random);
  if (plan.single_precision && !suits_single_precision(target, islands)) {
    plan.single_precision = false;
    islands = temper(target, drawn, plan, random);
  }
  if (!std::isfinite(islands.log_evidence(0))) return std::nullopt;

  const bool single = plan.single_precision;
  const bool ridged = has_ridges(target);
  plan.settling_steps = settling_steps;
  for (int round = 0; round < most_rounds; ++round) {
    const Points before = islands.particles.positions();
    Points points = before;
    // Optimisers crawl along a ridge until its groups have been standardised, however roughly.
    if (ridged && round == 0) anchor_particles(target, single, points, random);
    if (const auto top = ridged ? top_of_ridges(target, single, points) : std::nullopt)
      points.rowwise() = top->position.transpose();
    anchor_particles(target, single, points, random);
    fit_shared(target, single, points, random);
    islands = temper(target, points, plan, random);
    if (!std::isfinite(best_particle(islands).log_density)) return std::nullopt;
    // A regression's ridge has one top, so its first round has found the bulk.
    if ((ridged && target.model().linearity() != Linearity::none) ||
        has_settled(before, islands.particles.positions(), target.model().shared_dimension()))
      break;
  }
  const Points particles = islands.particles.positions();
  const Summit middle = middle_of(islands, target.model().anchored_ranges());
  std::optional<Ellipsoid> measured;
  if (const auto top = ridged ? top_of_ridges(target, single, particles) : std::nullopt)
    measured = measure_hubs(target, {top->position, middle.scale});
  return around_one_peak(
      target,
      measured.value_or(Ellipsoid::along_axes(middle.position, middle.scale, target.hubs())),
      middle.log_density, islands.particles, particles);
}

}  // namespace kilochain
