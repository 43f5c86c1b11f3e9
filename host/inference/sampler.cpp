#include "host/inference/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kilochain {
namespace {

using Eigen::Index;
using kernels::PointRows;
using kernels::Tally;

/// A little over a quarter turn of a normal's orbit, which is what decorrelates it.
constexpr double first_length = 1.8;
constexpr int most_leapfrog_steps = 512;
constexpr int rounds_per_warm_up = 6;
constexpr int most_components = 32;
constexpr Index most_fitted_draws = 16384;
/// Jumps this good leave nothing to adapt: each is worth more than a trajectory.
constexpr double good_jumps = 0.6;
constexpr double useless_jumps = 0.02;
constexpr double tolerable_divergences = 0.001;
/// Rows times chains to run between looks at the caller, and doubles to hold on the device.
constexpr double batch_work = 5e8;
constexpr double batch_storage = 4e6;

template <class Matrix>
void append_rows(Matrix& to, const Matrix& more) {
  Matrix joined(to.rows() + more.rows(), more.cols());
  if (to.rows() > 0) joined.topRows(to.rows()) = to;
  joined.bottomRows(more.rows()) = more;
  to = std::move(joined);
}

/// At most `most` rows, taken evenly from every chain.
Points thinned(const Points& points, Index most) {
  const Index stride = (points.rows() / most) | 1;
  return points(Eigen::seqN(0, points.rows() / stride, stride), Eigen::all);
}

}  // namespace

void Draws::append(Draws more) {
  if (trajectories == 0) {
    *this = std::move(more);
    return;
  }
  append_rows(positions, more.positions);
  append_rows(labellings, more.labellings);
  append_rows(proposed_log_weights, more.proposed_log_weights);
  append_rows(log_weights, more.log_weights);
  trajectories += more.trajectories;
  jumps += more.jumps;
  tallies += more.tallies;
}

Sampler::Sampler(Target& target, const Exploration& found, const Proposal& proposal, int chains)
    : target_(target),
      labellings_(found.labellings),
      precision_(found.precision),
      tuning_{.metric = proposal,
              .proposal = proposal,
              .step_size = 1.35 / std::pow(target.dimension(), 0.25)},
      length_(first_length) {
  tuning_.proposal.dof = std::clamp(4 * target.dimension() / 8 * 8, 8, 32);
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
    chains_->place(points, labellings);
    const Eigen::ArrayXd kept =
        (chains_->current().log_density() > floor).select(Eigen::ArrayXd::Ones(floor.size()), pull);
    if (kept.minCoeff() == 1) return;
    points = centres + kept.matrix().asDiagonal() * (points - centres);
  }
  chains_->place(points, labellings);
}

int Sampler::leapfrog_steps() const {
  const double most = std::min(most_leapfrog_steps, 16 << std::min(round_, 8));
  return static_cast<int>(std::clamp(std::round(length_ / tuning_.step_size), 1.0, most));
}

int Sampler::jumps_per_iteration() const {
  if (jump_acceptance_ < useless_jumps) return 1;
  // While the step size is being adapted, it is the trajectories that are wanted.
  if (jump_acceptance_ > good_jumps) return adapting_ ? 4 : jump_acceptance_ > 0.8 ? 24 : 12;
  return std::clamp(2 * leapfrog_steps(), 4, 12);
}

int Sampler::jumps_per_draw() const {
  return static_cast<int>(std::ceil(0.4 / std::max(jump_acceptance_, 1e-3)));
}

int Sampler::draws_per_iteration() const { return 1 + jumps_per_iteration() / jumps_per_draw(); }

double Sampler::expected_efficiency() const {
  return jump_acceptance_ < good_jumps ? 0.4 : 0.92 * jump_acceptance_ / (2 - jump_acceptance_);
}

double Sampler::work_per_draw() const {
  return target_.work(precision_.extent) * (leapfrog_steps() + 0.5 * jumps_per_iteration()) /
         draws_per_iteration();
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
  draws.trajectories = iterations;
  draws.jumps = iterations * jumps_per_iteration();
  Recorder states(target_.device(), 1 + d, iterations * draws_per_iteration(), draws.chains);
  Recorder weights(target_.device(), 2, draws.jumps, draws.chains);
  const kernels::Matrix state = chains_->view().current.from(PointRows::labelling);
  const kernels::Matrix weight = chains_->view().notes.from(kernels::Note::proposed_log_weight);
  const bool with_gradients = precision_.needs_gradients || jumps_per_iteration() < 3;

  chains_->tune({tuning_});
  for (int iteration = 0; iteration < iterations; ++iteration) {
    chains_->queue_hmc(leapfrog_steps());
    chains_->queue(states.next(state));
    for (int jump = 1; jump <= jumps_per_iteration(); ++jump) {
      chains_->queue_jump(jump > 1, with_gradients);
      chains_->queue(weights.next(weight));
      if (jump % jumps_per_draw() == 0) chains_->queue(states.next(state));
    }
    if (!with_gradients) chains_->queue_gradients();
  }
  chains_->run();

  draws.tallies = chains_->collect_tallies().row(0);
  states.download(0, 1, draws.labellings);
  states.download(1, d, draws.positions);
  weights.download(0, 1, draws.proposed_log_weights);
  weights.download(1, 1, draws.log_weights);
  return draws;
}

bool Sampler::extend(Draws& draws, int per_chain) {
  const double chains = draws.chains;
  const double work = chains * work_per_draw() * draws_per_iteration();
  const double storage = chains * draws_per_iteration() * (target_.dimension() + 2);
  const int width = target_.device().geometry().search_width;
  const int batch = std::max(
      1, static_cast<int>(std::min(batch_work * width * width / work, batch_storage / storage)));
  std::vector<Draws> batches;
  bool going = true;
  for (int have = draws.per_chain(); going && have < per_chain;
       have += batches.back().per_chain()) {
    batches.push_back(iterate(std::min(batch, (per_chain - have - 1) / draws_per_iteration() + 1)));
    going = target_.report("sampling",
                           static_cast<double>(have + batches.back().per_chain()) / per_chain);
  }
  // Joined pairwise, so that a long run copies each draw a few times only.
  for (std::size_t gap = 1; gap < batches.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < batches.size(); i += 2 * gap) {
      batches[i].append(std::exchange(batches[i + gap], {}));
    }
  }
  if (!batches.empty()) draws.append(std::move(batches[0]));
  return going;
}

/// Robbins-Monro on the log step size, with the acceptance pooled over all chains. Returns the
/// draws of the later part, by when the chains have had time to respond.
Draws Sampler::adapt_step_size(int iterations) {
  Draws later = no_draws();
  const int stride = std::max(2, iterations / 12);
  for (int done = 0, update = 0; done < iterations; done += stride, ++update) {
    Draws draws = iterate(stride);
    const double miss = draws.hmc_acceptance() - target_acceptance_;
    const double rate =
        draws.hmc_acceptance() < 0.3 ? 2.5 : 0.4 / (1 - target_acceptance_) / std::sqrt(1 + update);
    tuning_.step_size =
        std::clamp(tuning_.step_size * std::exp(std::max(rate * miss, -1.5)), 1e-8, length_);
    if (4 * done >= iterations) later.append(std::move(draws));
    target_.report_or_stop("adapting",
                           (round_ + static_cast<double>(done) / iterations) / rounds_per_warm_up);
  }
  return later;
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
  if (length_settled_ || travel > 0.9 || 2 * leapfrog_steps() > most_leapfrog_steps) return false;
  travel_before_ = travel;
  length_ *= 2;
  return true;
}

/// Returns whether it asked for shorter steps.
bool Sampler::lower_divergences(const Draws& draws) {
  const double count = draws.divergent_share() * draws.trajectories * draws.chains;
  if (draws.divergent_share() <= tolerable_divergences || count < 2.5 || target_acceptance_ > 0.97)
    return false;
  target_acceptance_ = (1 + target_acceptance_) / 2;
  tuning_.step_size *= 0.7;
  return true;
}

/// Returns how much the metric changed.
double Sampler::refit(const Draws& draws) {
  const Points points =
      thinned(draws.positions,
              std::max<Index>(most_fitted_draws / 4, 40L * std::min(target_.dimension(), 100) * 4));
  const int iterations = jump_acceptance_ > good_jumps ? 1 : 3;
  const double change = tuning_.metric.refit(points, iterations);
  Proposal& proposal = tuning_.proposal;
  proposal.refit(points, iterations);
  if (jump_acceptance_ < good_jumps && round_ > 0 && proposal.components[0].shape.is_dense()) {
    proposal.grow(thinned(draws.positions, most_fitted_draws), most_components);
  }
  proposal.refit_dof(points);
  proposal.weigh_labellings(target_.model(), labellings_);
  return change;
}

void Sampler::warm_up() {
  // A dense scale matrix needs draws in proportion to the dimension.
  const int d = std::min(target_.dimension(), largest_dense_dimension);
  const int first_iterations = std::max(6, 16 * d / chains_->count());
  const int first_round = round_;
  adapting_ = true;
  for (bool settled = false; !settled && round_ < first_round + rounds_per_warm_up; ++round_) {
    const int doublings =
        std::min(round_ - first_round + first_round / 2, chains_->count() > 512 ? 3 : 6);
    const Draws draws = adapt_step_size(first_iterations << doublings);
    const double gain = draws.jump_acceptance() / std::max(jump_acceptance_, useless_jumps);
    jump_acceptance_ = draws.jump_acceptance();
    const bool shortened = lower_divergences(draws);
    const double change = refit(draws);
    if (jump_acceptance_ > good_jumps) {
      settled = !shortened;
    } else {
      const bool lengthened = (change < 0.5 || round_ > 1) && adapt_length(draws);
      settled = round_ >= 2 && change < 0.25 && gain < 1.15 && !lengthened && !shortened;
    }
  }
  if (jump_acceptance_ <= good_jumps)
    jump_acceptance_ = adapt_step_size(first_iterations).jump_acceptance();
  adapting_ = false;
}

void Sampler::learn_from(const Draws& draws) {
  lower_divergences(draws);
  refit(draws);
  length_settled_ = false;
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
