// The Sampler's warm-up: step size, trajectory length, metric and proposal, pooled over chains.
#include <algorithm>
#include <cmath>
#include <utility>

#include "host/inference/patches.hpp"
#include "host/inference/sampler.hpp"
#include "host/inference/skewness.hpp"

namespace kilochain {
namespace {

constexpr int rounds_per_warm_up = 6;
/// Beyond this, a draw from a widened proposal is all but never accepted.
constexpr int most_covered_dimension = 24;
constexpr int most_components = 32;
constexpr double fewest_patched_rows = 50000;
constexpr Eigen::Index most_fitted_draws = 16384;
constexpr Eigen::Index most_matched_states = 256;
/// The most evaluations between two kept draws, unless one iteration takes more.
constexpr double most_evaluations_per_draw = 250;

}  // namespace

/// Robbins-Monro on the log step size, with the acceptance pooled over all chains.
double Sampler::next_step_size(double acceptance, int update) const {
  if (walks()) {
    // The best rate falls from 0.44 in one dimension to 0.234 (Roberts and Rosenthal 2001).
    const double miss = acceptance - 0.234 - 0.2 / target_.dimension();
    const double rate = acceptance < 0.1 ? 5 : 3 / std::sqrt(1 + update);
    return std::clamp(tuning_.step_size * std::exp(rate * miss), 1e-8, 2 * first_step_size());
  }
  // Walls reject trajectories however short the steps, so short steps settle for less.
  const bool short_steps = tuning_.step_size < first_step_size() / 4 && target_acceptance_ <= 0.8;
  const double miss = acceptance - (short_steps ? 0.65 : target_acceptance_);
  const double rate =
      acceptance < 0.3 ? 2.5 : 0.4 / (1 - target_acceptance_) / std::sqrt(1 + update);
  return std::clamp(tuning_.step_size * std::exp(std::max(rate * miss, -1.5)), 1e-8, length_);
}

/// Returns the draws of the later part, by when the chains have had time to respond.
Draws Sampler::adapt_step_size(int iterations) {
  std::vector<Draws> later;
  const int stride = std::max(2, iterations / 12);
  for (int done = 0, update = 0; done < iterations; done += stride, ++update) {
    Draws draws = iterate(stride);
    tuning_.step_size = next_step_size(draws.acceptance(), update);
    if (!target_.is_dense() && !walks() &&
        (iterations - done - 1) / stride * chains_->count() < most_matched_states)
      remember_states();
    if (4 * done >= iterations) later.push_back(std::move(draws));
    target_.report_or_stop("adapting",
                           (round_ + static_cast<double>(done) / iterations) / rounds_per_warm_up);
  }
  Draws joined = no_draws();
  joined.append(std::move(later));
  return joined;
}

/// Doubles the trajectory while the slowest coordinate moves little and doubling pays: an
/// independent draw would move it a squared distance of 2. Returns whether the length changed.
bool Sampler::adapt_length(const Draws& draws) {
  const double travel = draws.tallies.tail(target_.dimension()).minCoeff() / draws.trajectories;
  if (const auto before = std::exchange(travel_before_, std::nullopt);
      before && travel < 1.5 * *before) {
    length_ /= 2;
    length_settled_ = true;
  }
  if (length_settled_ || !nudgers_.empty() || move_ == SamplerChoice::nuts || travel > 0.9 ||
      2 * steps_per_move() > most_leapfrog_steps)
    return false;
  travel_before_ = travel;
  length_ *= 2;
  return true;
}

/// Returns whether it asked for shorter steps.
bool Sampler::lower_divergences(const Draws& draws) {
  const double count = draws.divergent_share() * draws.trajectories * draws.chains;
  if (draws.divergent_share() <= draws.most_divergences() / 3 || count < 2.5 ||
      target_acceptance_ > 0.97)
    return false;
  target_acceptance_ = (1 + target_acceptance_) / 2;
  tuning_.step_size *= 0.7;
  return true;
}

/// Components that share the draws take up the skew between them.
void Sampler::refit_skews(const Points& points) {
  for (StudentComponent& component : fitted_.components) {
    component.skews.resize(0);
    if (component.weight <= nearly_all) continue;
    skew_hubs(component, points);
    if (recent_states_.table.size() > 0) match_spokes(component, recent_states_);
  }
}

/// Keeps the chains' points and gradients, and as many from before as there is room for.
void Sampler::remember_states() {
  const Evaluated now = chains_->current();
  const Eigen::Index fresh = std::min(now.table.rows(), most_matched_states);
  const Eigen::Index kept = std::min(recent_states_.table.rows(), most_matched_states - fresh);
  Eigen::MatrixXd table(fresh + kept, now.table.cols());
  table.topRows(fresh) = now.table.topRows(fresh);
  if (kept > 0) table.bottomRows(kept) = recent_states_.table.topRows(kept);
  recent_states_ = {std::move(table), now.dimension};
}

/// Returns how much the metric changed.
double Sampler::refit(const Draws& draws) {
  if (round_ >= 2 && !nudgers_.empty() && target_.is_dense() &&
      target_.total_weight() >= fewest_patched_rows) {
    for (const StudentComponent& patch :
         find_patches(target_, precision_, labellings_, tuning_.proposal, draws))
      add_component(patch);
  }
  const Points points = draws.thinned(std::max(4096, 160 * target_.hubs()));
  const int iterations = jumps_suffice() || !target_.is_dense() ? 1 : 3;
  const double change = tuning_.metric.refit(points, iterations);
  fitted_.refit(points, iterations);
  if (!jumps_suffice() && round_ > 0 && target_.is_dense()) {
    fitted_.grow(draws.thinned(most_fitted_draws), most_components);
  }
  fitted_.refit_dof(points);
  refit_skews(points);
  // The worse the fit, the likelier a corner with a per cent or two of the mass that no draw has
  // shown. Chains would take long to find it, and the evidence would be low without a sign.
  // A few rows leave such corners however good the fit seems, and a caller's rows are unknown.
  const bool few_rows =
      target_.cost(Extent::all_rows) < 200 || target_.callers_likelihood() != nullptr;
  const double doubt = has_one_peak_ && jumps_suffice() ? 0
                       : few_rows                       ? 0.15
                                                        : std::min(0.9 - jump_acceptance_, 0.15);
  tuning_.proposal = doubt > 0.05 && target_.dimension() <= most_covered_dimension
                         ? fitted_.covered(points, doubt)
                         : fitted_;
  tuning_.proposal.weigh_labellings(target_.model(), labellings_);
  nudgers_.clear();
  for (std::size_t set = 0; set < labellings_.sets().size() && !jumps_suffice(); ++set) {
    nudgers_.emplace_back(target_.device(), labellings_, set, points);
  }
  // The metric is evaluated twice in every trajectory, and HMC works without its lightest parts.
  auto& parts = tuning_.metric.components;
  if (round_ > 1 && parts.size() > 6) {
    std::ranges::stable_sort(parts, std::greater(), &StudentComponent::weight);
    while (parts.size() > 6 && parts.back().weight < 0.004) parts.pop_back();
  }
  return change;
}

void Sampler::warm_up() {
  // A dense scale matrix needs draws in proportion to the dimension; a diagonal one does not.
  const bool dense = target_.is_dense();
  const int first_iterations = dense ? std::max(6, 16 * target_.dimension() / chains_->count()) : 8;
  const int most_doublings =
      dense ? (chains_->count() > 512 ? 3 : 6) : (target_.dimension() < 200 ? 2 : 1) + round_ / 3;
  const int first_round = round_;
  adapting_ = true;
  for (bool settled = false; !settled && round_ < first_round + rounds_per_warm_up; ++round_) {
    const int doublings = std::min(round_ - first_round + first_round / 2, most_doublings);
    const Draws draws = adapt_step_size(first_iterations << doublings);
    const double before = std::max(jump_acceptance_, useless_jumps);
    jump_acceptance_ = draws.jump_acceptance();
    const bool shortened = lower_divergences(draws);
    const double change = refit(draws);
    // One fit can put the spokes right, and a short trial shows that sooner than another round.
    if (!dense) jump_acceptance_ = iterate(2).jump_acceptance();
    const double gain = jump_acceptance_ / before;
    if (jumps_suffice() && !dense) {
      settled = !shortened && (jump_acceptance_ > 0.7 || gain < 1.1);
    } else if (jumps_suffice()) {
      // On a small table a second round costs next to nothing, and lets the cover do its work.
      settled =
          !shortened &&
          (round_ > 0 || jump_acceptance_ > 0.8 ||
           (target_.work(precision_.extent) > 2000 && target_.callers_likelihood() == nullptr));
    } else {
      const bool lengthened = (change < 0.5 || round_ > 1) && adapt_length(draws);
      settled =
          round_ >= 2 && change < 0.25 && (gain < 1.15 || !dense) && !lengthened && !shortened;
    }
  }
  if (dense && !jumps_suffice()) {
    jump_acceptance_ = adapt_step_size(first_iterations).jump_acceptance();
  }
  adapting_ = false;
}

/// A chain whose p / q is far above the rest has found mass that the proposal lacks, and no jump
/// will take it away. It gets a component, shaped like the heaviest until the next refit.
void Sampler::cover_stuck_chains(const Draws& draws) {
  Eigen::ArrayXd weights = draws.log_weights.tail(draws.chains);
  const double typical = log_sum_exp(draws.proposed_log_weights.isFinite()
                                         .select(draws.proposed_log_weights, -1e300)
                                         .transpose())(0) -
                         std::log(draws.proposed_log_weights.size());
  const Points last = draws.positions.bottomRows(draws.chains);
  Eigen::Index stuck = 0;
  for (int added = 0; added < 4 && weights.maxCoeff(&stuck) > typical + 3; ++added) {
    StudentComponent part =
        *std::ranges::max_element(fitted_.components, {}, &StudentComponent::weight);
    part.shape.centre = last.row(stuck);
    part.weight = 0.02;
    weights =
        (part.shape.squared_distances(last) < 9.0 + target_.dimension()).select(typical, weights);
    add_component(part);
  }
}

void Sampler::add_component(StudentComponent part) {
  fitted_.components.push_back(part);
  part.labellings = tuning_.metric.components.front().labellings;
  tuning_.metric.components.push_back(part);
}

void Sampler::learn_from(const Draws& draws, double ess) {
  // Jumps that are often accepted can still leave some chains stuck, where the proposal is thin.
  jumps_failed_ = true;
  const double iterations_per_ess = static_cast<double>(draws.trajectories) * draws.chains / ess;
  const double most = std::max(1.0, most_evaluations_per_draw / evaluations_per_iteration());
  thinning_ = static_cast<int>(std::clamp(iterations_per_ess / 4, 1.0, most));
  lower_divergences(draws);
  cover_stuck_chains(draws);
  refit(draws);
  length_settled_ = false;
}

}  // namespace kilochain
