#include "host/inference/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kilochain {
namespace {

using Eigen::Index;
using kernels::PointRows;
using kernels::Tally;

/// Where trajectories alone explore, each of their many steps yields most at a third of a turn.
constexpr double spoke_length = 2.1;
constexpr int nudges_per_member = 3;
/// Among many arrangements of components no metric holds far, and nudges travel further.
constexpr int most_steps_with_nudges = 10;
/// A longer trajectory costs more than the jumps that would do as well.
constexpr int most_steps_with_jumps = 16;
/// Around the one peak of a model with spokes, jumps accepted less often give less than HMC.
constexpr double paying_jumps = 0.3;
/// Of this many jumps, the first is always independent of the chain.
constexpr int reflection_cycle = 4;
/// Effective draws for each chain. Shorter chains would show too small an error if they were
/// opposed.
constexpr int fewest_reflected = 60;
/// A peak with this much less log mass than the heaviest needs no more jumps than those.
constexpr double negligible_peak = 7;
/// Rows times chains to run between looks at the caller, and doubles to hold on the device.
constexpr double batch_work = 5e8;
constexpr double batch_storage = 5e5;

SamplerChoice local_move(const Target& target) {
  if (target.options().sampler != SamplerChoice::automatic) return target.options().sampler;
  return target.has_gradient() ? SamplerChoice::hmc : SamplerChoice::metropolis;
}

/// It takes many times d degrees of freedom to come near a normal in d dimensions.
int first_dof(const Target& target, const Exploration& found) {
  const int d = target.dimension();
  if (!target.is_dense()) return 32 * d;
  return found.is_complete || d > 16 ? 8 * d : std::clamp(d / 2 * 8, 8, 32);
}

/// [draw * chains + chain], from a flag for each iteration and chain.
Eigen::ArrayXd flags_by_draw(const Eigen::ArrayXd& flags, Index chains, Index draws) {
  const Index iterations = flags.size() / chains;
  Eigen::ArrayXd placed = Eigen::ArrayXd::Zero(draws * chains);
  for (Index iteration = 0; iteration < iterations; ++iteration) {
    auto draw = placed.segment(iteration * draws / iterations * chains, chains);
    draw = draw.max(flags.segment(iteration * chains, chains));
  }
  return placed;
}

}  // namespace

Sampler::Sampler(Target& target, const Exploration& found, const Proposal& proposal, int chains)
    : target_(target),
      move_(local_move(target)),
      labellings_(found.labellings),
      has_one_peak_(found.is_complete),
      may_reflect_(target.options().ess >= fewest_reflected * chains && found.plains.empty() &&
                   (found.peaks.size() == 1 ||
                    found.peaks[1].log_mass < found.peaks[0].log_mass - negligible_peak)),
      precision_(found.precision),
      tuning_{.metric = proposal, .proposal = proposal, .step_size = first_step_size()} {
  if (!target.is_dense()) length_ = spoke_length;
  tuning_.proposal.dof = first_dof(target, found);
  // One chain with a short step would keep all the other trees waiting.
  if (move_ == SamplerChoice::nuts) tuning_.short_step_share = 1e-300;
  fitted_ = tuning_.proposal;
  chains_ = new_population(chains);
  start(found);
}

std::unique_ptr<Population> Sampler::new_population(int chains) const {
  auto population = std::make_unique<Population>(target_, precision_.extent, chains);
  population->fold(labellings_);
  population->use_single_precision(precision_.single);
  return population;
}

/// Superchains start at draws from the peaks, in proportion to their masses.
void Sampler::start(const Exploration& found) {
  RandomEngine random(target_.options().seed, Stream::adaptation);
  std::vector<double> cumulative;
  for (const Peak& peak : found.peaks) {
    cumulative.push_back((cumulative.empty() ? 0 : cumulative.back()) +
                         std::exp(peak.log_mass - found.peaks[0].log_mass));
  }
  const Index size = chains_->count() / superchain_count;
  Points centres(chains_->count(), target_.dimension());
  Points points = centres;
  Eigen::VectorXd labellings(chains_->count());
  Eigen::ArrayXd floor(chains_->count());
  for (Index group = 0; group < superchain_count; ++group) {
    const double place = (static_cast<double>(group) + 0.5) / superchain_count * cumulative.back();
    const Peak& peak =
        found.peaks[std::ranges::lower_bound(cumulative, place) - cumulative.begin()];
    centres.middleRows(group * size, size).rowwise() = peak.shape.centre.transpose();
    points.middleRows(group * size, size).rowwise() = peak.shape.normal_draws(1, random).row(0);
    labellings.segment(group * size, size).setConstant(peak.labelling);
    floor.segment(group * size, size) = peak.log_density - 10 - 1.5 * target_.dimension();
  }
  // A draw can land beyond a wall, or far down a side that is steeper than a normal's.
  for (const double pull : {0.5, 0.25, 0.1, 0.0}) {
    chains_->place(points, labellings, target_.has_gradient());
    const Eigen::ArrayXd kept =
        (chains_->current().log_density() > floor).select(Eigen::ArrayXd::Ones(floor.size()), pull);
    if (kept.minCoeff() == 1) return;
    points = centres + kept.matrix().asDiagonal() * (points - centres);
  }
  chains_->place(points, labellings, target_.has_gradient());
}

/// What suits a normal posterior under the right metric.
double Sampler::first_step_size() const {
  const double d = target_.dimension();
  return walks() ? 2.38 / std::sqrt(d) : 1.35 / std::pow(d, 0.25);
}

int Sampler::most_steps() const {
  const int most = std::min(most_leapfrog_steps, 16 << std::min(round_, 8));
  if (move_ == SamplerChoice::nuts) return nudgers_.empty() ? 2 * most : 32;
  if (only_jumps_travel()) return 2;
  if (!nudgers_.empty()) return most_steps_with_nudges;
  return jump_acceptance_ > 0.1 ? std::min(most, most_steps_with_jumps) : most;
}

int Sampler::steps_per_move() const {
  if (move_ == SamplerChoice::nuts) return tree_steps_;
  if (walks()) {
    // A walk forgets its start in about 3d steps (Roberts, Gelman and Gilks 1997).
    const int steps = static_cast<int>(length_ / first_length * 2 * target_.dimension());
    return jumps_suffice() ? std::min(steps, 4) : steps;
  }
  return static_cast<int>(
      std::clamp<double>(std::round(length_ / tuning_.step_size), 1, most_steps()));
}

int Sampler::queue_move(Population& chains) const {
  if (move_ == SamplerChoice::nuts) return chains.run_nuts(most_steps());
  if (walks()) {
    chains.queue_walk(steps_per_move(), precision_.needs_gradients);
  } else {
    chains.queue_hmc(steps_per_move());
  }
  return steps_per_move();
}

int Sampler::jumps_per_iteration() const {
  if (jump_acceptance_ < (target_.is_dense() ? useless_jumps : paying_jumps)) return 1;
  // A sampler that is asked for by name does the exploring, and jumps only weigh the modes.
  if (!is_automatic()) return 2;
  // While the step size is being adapted, it is the trajectories that are wanted.
  if (adapting_ && !target_.is_dense()) return 2;
  if (jumps_suffice()) {
    // Where the proposal is thin, chains wait for a trajectory to take them away.
    if (adapting_ || jump_acceptance_ < 0.72) return reflection_cycle;
    return reflection_cycle * (jump_acceptance_ > 0.8 ? 6 : 3);
  }
  return only_jumps_travel() ? 32 : std::clamp(steps_per_move(), 4, 8);
}

bool Sampler::reflects() const {
  const auto is_nearly_all = [](const StudentComponent& part) { return part.weight > nearly_all; };
  return may_reflect_ && !adapting_ && jumps_suffice() &&
         std::ranges::any_of(fitted_.components, is_nearly_all);
}

int Sampler::jumps_per_draw() const {
  const bool cheap = target_.dimension() >= 16 && target_.cost(precision_.extent) < 1000;
  return !adapting_ && !reflects() && (cheap || !target_.is_dense()) ? 2 : 1;
}

/// One without gradients counts as a half.
double Sampler::evaluations_per_iteration() const {
  double count = (walks() ? 0.5 : 1) * steps_per_move() + 0.5 * jumps_per_iteration();
  for (const Nudger& nudger : nudgers_) count += 0.5 * nudges_per_member * nudger.view().count;
  return count;
}

double Sampler::draws_per_iteration() const {
  return jumps_suffice()                ? 1 + 1.0 * jumps_per_iteration() / jumps_per_draw()
         : adapting_ || jumps_refresh() ? 2
                                        : 1.0 / thinning_;
}

/// Jumps of mean correlation rho, accepted at a rate a everywhere, have an autocorrelation time of
/// 2 / (a (1 - rho)) - 1. Chains stick longer in the tails, and allowing for that costs less than
/// diagnosing the draws twice.
double Sampler::expected_efficiency() const {
  const double a = jump_acceptance_;
  const double rho =
      reflects() ? kernels::ProposeReflection::correlation * (1 - 1.0 / reflection_cycle) : 0;
  const double allowance = target_.is_dense() ? std::clamp(4.5 * (1 - a) - 0.1, 0.1, 0.55)
                                              : std::min(0.15 + 6 * (1 - a) * (1 - a), 1.0);
  const double time = 2 / (a * (1 - rho)) - 1 + allowance;
  if (jumps_suffice()) return jumps_per_draw() / (time + jumps_per_draw() - 1);
  return target_.is_dense() || jumps_refresh() ? 0.6 : 0.85;
}

double Sampler::work_per_draw() const {
  return target_.work(precision_.extent) * evaluations_per_iteration() / draws_per_iteration();
}

Draws Sampler::no_draws() const {
  Draws draws;
  draws.chains = chains_->count();
  draws.tallies = Eigen::ArrayXd::Zero(Tally::travel + target_.dimension());
  return draws;
}

Draws Sampler::iterate(int iterations) {
  const int d = target_.dimension();
  Draws draws = no_draws();
  draws.nudged = !nudgers_.empty();
  draws.trajectories = iterations;
  draws.jumps = iterations * jumps_per_iteration();
  Recorder states(target_.device(), 1 + d,
                  static_cast<int>(std::lround(iterations * draws_per_iteration())), draws.chains);
  const int cycle = reflects() ? reflection_cycle : 1;
  Recorder weights(target_.device(), 2, draws.jumps / cycle, draws.chains);
  Recorder divergences(target_.device(), 1, iterations, draws.chains);
  const kernels::Matrix state = chains_->view().current.from(PointRows::labelling);
  const kernels::Matrix weight = chains_->view().notes.from(kernels::Note::proposed_log_weight);
  const bool with_gradients =
      precision_.needs_gradients || (!walks() && jumps_per_iteration() < 3 && nudgers_.empty());
  const bool keep_all = jumps_suffice();

  chains_->tune({tuning_});
  int steps = 0;
  for (int iteration = 1; iteration <= iterations; ++iteration) {
    steps += queue_move(*chains_);
    chains_->queue(divergences.next(chains_->view().notes.from(kernels::Note::divergent)));
    if (draws_per_iteration() >= 2) chains_->queue(states.next(state));
    for (int jump = 0; jump < jumps_per_iteration(); ++jump) {
      if (jump % cycle == 0) {
        chains_->queue_jump(jump > 0, with_gradients);
        chains_->queue(weights.next(weight));
      } else {
        chains_->queue_reflection(with_gradients);
      }
      if (keep_all && (jump + 1) % jumps_per_draw() == 0) chains_->queue(states.next(state));
    }
    for (const Nudger& nudger : nudgers_) {
      for (int nudge = 0; nudge < nudges_per_member * nudger.view().count; ++nudge) {
        chains_->queue_nudge(nudger.view(), with_gradients);
      }
    }
    if (!keep_all && (adapting_ || iteration % thinning_ == 0)) chains_->queue(states.next(state));
    if (!walks() && (!with_gradients || !nudgers_.empty())) chains_->queue_gradients();
  }
  chains_->run();
  tree_steps_ = steps / iterations;

  draws.tallies = chains_->collect_tallies().row(0);
  states.download(0, 1, draws.labellings);
  states.download(1, d, draws.positions);
  divergences.download(0, 1, draws.divergent);
  draws.divergent = flags_by_draw(draws.divergent, draws.chains, draws.per_chain());
  weights.download(0, 1, draws.proposed_log_weights);
  weights.download(1, 1, draws.log_weights);
  return draws;
}

bool Sampler::extend(Draws& draws, int per_chain) {
  const double chains = draws.chains;
  const int width = target_.device().geometry().search_width;
  const double batch =
      std::min(batch_work * width * width / work_per_draw(),
               batch_storage * width / (target_.dimension() + 2 + 16.0 * thinning_)) /
      chains;
  const int cycle = jumps_suffice() ? 1 : thinning_;
  std::vector<Draws> batches;
  bool going = true;
  for (int have = draws.per_chain(); going && have < per_chain;
       have += batches.back().per_chain()) {
    const double cycles =
        std::min<double>(batch, per_chain - have) / (draws_per_iteration() * cycle);
    batches.push_back(iterate(cycle * std::max(1, static_cast<int>(std::ceil(cycles - 1e-6)))));
    going = target_.report("sampling",
                           static_cast<double>(have + batches.back().per_chain()) / per_chain);
  }
  draws.append(std::move(batches));
  return going;
}

bool Sampler::confirm_precision(const Draws& draws) {
  if (precision_.is_exact()) return true;
  const auto chosen = Eigen::seqN(0, 32, (draws.positions.rows() / 32 - 1) | 1);
  Points points =
      labellings_.unfolded(draws.positions(chosen, Eigen::all), draws.labellings(chosen));
  const PrecisionCheck check(target_, Extent::all_rows, std::move(points));
  if (check.passes(precision_)) return true;
  const Evaluated here = chains_->current();
  precision_ = precision_changes_++ == 0 ? check.cheapest() : Precision{};
  chains_ = new_population(draws.chains);
  chains_->place(here.positions(), here.labellings());
  return false;
}

}  // namespace kilochain
