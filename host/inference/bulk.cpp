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
/// In sds. Further from the top than this, the groups were anchored in the wrong place.
constexpr double nearby_top = 4;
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

/// Whether the shared parameters have stopped drifting, by the measure of their spread.
bool has_settled(const Points& before, const Points& after, int shared) {
  const Eigen::ArrayXd drift = (after - before).leftCols(shared).colwise().mean();
  return (drift.abs() < settled_drift * robust_scale(after.leftCols(shared)).array()).all();
}

class BulkSearch {
 public:
  BulkSearch(Target& target, RandomEngine& random)
      : target_(target), model_(target.model()), random_(random) {}

  std::optional<Exploration> run() {
    if (!anneal()) return std::nullopt;
    plan_.settling_steps = settling_steps;
    if (ridged_ && model_.linearity() != Linearity::none) {
      if (auto found = take_short_cut()) return found;
    }
    for (int round = 0; round < most_rounds; ++round) {
      const Points before = particles();
      if (!improve(before)) return std::nullopt;
      if (has_settled(before, particles(), shared_)) break;
    }
    const Summit middle = middle_of(islands_, model_.anchored_ranges());
    std::optional<Ellipsoid> measured;
    if (const auto top = top_of_ridges(particles()))
      measured = measure_hubs(target_, {*top, middle.scale});
    return around(
        measured.value_or(Ellipsoid::along_axes(middle.position, middle.scale, target_.hubs())));
  }

 private:
  Points particles() const { return islands_.particles.positions(); }

  Exploration around(const Ellipsoid& shape) {
    return around_one_peak(target_, shape, best_particle(islands_).log_density, islands_.particles,
                           particles());
  }

  /// From the prior, in float32 unless the particles that arrive show that to be too rough.
  bool anneal() {
    const Points drawn = model_.prior_draws(kernels::block_chains, random_);
    target_.set_prior_scale(robust_scale(drawn));
    islands_ = temper(target_, drawn, plan_, random_);
    if (plan_.single_precision && !suits_single_precision()) {
      plan_.single_precision = false;
      islands_ = temper(target_, drawn, plan_, random_);
    }
    return std::isfinite(islands_.log_evidence(0));
  }

  bool suits_single_precision() const {
    if (!std::isfinite(islands_.log_evidence(0))) return false;
    const PrecisionCheck check(target_, Extent::all_rows, particles());
    Precision way{Extent::all_rows, true, true};
    return check.passes(way, search_noise) && check.keeps_gradients_in_single();
  }

  /// A regression's ridge has one top, which one round usually finds, even in float32. That can
  /// stall on a long ridge, so Newton's method must then find the top close by.
  std::optional<Exploration> take_short_cut() {
    climbs_in_single_ = plan_.single_precision;
    Points points = particles();
    // Optimisers crawl along a ridge until its groups have been standardised, however roughly.
    anchor_groups(points);
    const bool alive = improve(points);
    climbs_in_single_ = false;
    if (!alive) return std::nullopt;
    const Summit middle = middle_of(islands_, model_.anchored_ranges());
    const std::optional<Ellipsoid> top = ascend_hubs(target_, middle);
    if (!top) return std::nullopt;
    const double distance =
        top->whiten(middle.position.transpose()).leftCols(top->hubs()).cwiseAbs().maxCoeff();
    return distance < nearby_top ? std::optional(around(*top)) : std::nullopt;
  }

  /// One round. False if it leaves no particle with a finite density.
  bool improve(Points points) {
    if (const auto top = top_of_ridges(points)) points.rowwise() = top->transpose();
    anchor_groups(points);
    fit_shared(points);
    islands_ = temper(target_, points, plan_, random_);
    return std::isfinite(best_particle(islands_).log_density);
  }

  std::vector<Summit> climb_part(const Points& starts, CoordinateRange moving) const {
    if (moving.size == 0) return {};
    return climb(target_, Extent::all_rows, climbs_in_single_, starts, target_.prior_scale(), 1,
                 moving);
  }

  /// The highest point that any particle reaches, if there are ridges.
  std::optional<Eigen::VectorXd> top_of_ridges(const Points& points) const {
    const auto summits = climb_part(points, {0, ridged_ ? target_.dimension() : 0});
    if (summits.empty()) return std::nullopt;
    return summits.front().position;
  }

  /// Anchors the groups at their best values for the shared parameters of the particles. Their
  /// coordinates are then close to standard normals.
  void anchor_groups(Points& points) {
    const std::vector<CoordinateRange> anchored = model_.anchored_ranges();
    if (anchored.empty()) return;
    const auto summits = climb_part(points, {shared_, target_.dimension() - shared_});
    if (summits.empty()) return;
    anchor_coordinates(target_, summits[summits.size() / 2]);
    for (const auto [first, size] : anchored) {
      for (double& u : points.middleCols(first, size).reshaped())
        u = size > 1 ? random_.normal() : 0;
    }
  }

  /// Puts the shared parameters near their best values for each particle's latent ones, as in
  /// stochastic expectation-maximisation. HMC would crawl there, since they are many sd away.
  void fit_shared(Points& points) {
    const auto summits = climb_part(points, {0, shared_});
    for (Eigen::Index i = 0; i < points.rows() && !summits.empty(); ++i) {
      const Summit& summit = summits[i % (summits.size() - summits.size() / 4)];
      points.row(i) = summit.position;
      for (int k = 0; k < shared_; ++k) points(i, k) += summit.scale(k) * random_.normal();
    }
  }

  Target& target_;
  Model& model_;
  RandomEngine& random_;
  int shared_ = model_.shared_dimension();
  bool ridged_ = has_ridges(target_);
  bool climbs_in_single_ = false;
  TemperingPlan plan_{Extent::all_rows, target_.callers_likelihood() == nullptr, 1, 1,
                      annealing_growth};
  Islands islands_;
};

}  // namespace

std::optional<Exploration> anneal_to_bulk(Target& target, RandomEngine& random) {
  return BulkSearch(target, random).run();
}

}  // namespace kilochain
