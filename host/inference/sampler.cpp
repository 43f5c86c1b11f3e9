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

void Draws::append(const Draws& more) {
  append_rows(positions, more.positions);
  append_rows(labellings, more.labellings);
  append_rows(log_weights, more.log_weights);
  trajectories += more.trajectories;
  jumps += more.jumps;
  tallies += more.tallies;
}

Sampler::Sampler(Target& target, const Exploration& found, const Proposal& proposal, int chains)
    : target_(target),
      labellings_(found.labellings),
      chains_(target, Extent::all_rows, chains),
      precision_(found.precision),
      tuning_{.metric = proposal, .proposal = proposal, .step_size = 1.35 / std::pow(target.dimension(), 0.25)},
      length_(first_length) {
  tuning_.proposal.dof = std::clamp(4 * target.dimension() / 8 * 8, 8, 32);
  chains_.fold(labellings_);
  chains_.use_single_precision(precision_.single);
  start(found);
}

/// Superchains start at draws from the peaks, in proportion to their masses.
void Sampler::start(const Exploration& found) {
  RandomEngine random(target_.options().seed, Stream::adaptation);
  std::vector<double> cumulative;
  for (const Peak& peak : found.peaks) {
    cumulative.push_back((cumulative.empty() ? 0 : cumulative.back()) + std::exp(peak.log_mass - found.peaks[0].log_mass));
  }
  const Index size = chains_.count() / superchain_count;
  Points centres(chains_.count(), target_.dimension());
  Points points = centres;
  Eigen::VectorXd labellings(chains_.count());
  Eigen::ArrayXd floor(chains_.count());
  for (Index group = 0; group < superchain_count; ++group) {
    const double place = (static_cast<double>(group) + 0.5) / superchain_count * cumulative.back();
    const Peak& peak = found.peaks[std::ranges::lower_bound(cumulative, place) - cumulative.begin()];
    centres.middleRows(group * size, size).rowwise() = peak.shape.centre.transpose();
    points.middleRows(group * size, size).rowwise() = peak.shape.normal_draws(1, random).row(0);
    labellings.segment(group * size, size).setConstant(peak.labelling);
    floor.segment(group * size, size) = peak.log_density - 10 - 1.5 * target_.dimension();
  }
  // A draw can land beyond a wall, or far down a side that is steeper than a normal's.
  for (const double pull : {0.5, 0.25, 0.1, 0.0}) {
    chains_.place(points, labellings);
    const Eigen::ArrayXd kept = (chains_.current().log_density() > floor).select(Eigen::ArrayXd::Ones(floor.size()), pull);
    if (kept.minCoeff() == 1) return;
    points = centres + kept.matrix().asDiagonal() * (points - centres);
  }
  chains_.place(points, labellings);
}

int Sampler::leapfrog_steps() const {
  const double most = std::min(most_leapfrog_steps, 16 << std::min(round_, 8));
  return static_cast<int>(std::clamp(std::round(length_ / tuning_.step_size), 1.0, most));
}

int Sampler::jumps_per_iteration() const {
  if (jump_acceptance_ < useless_jumps) return 1;
  return std::clamp(leapfrog_steps(), 2, 8);
}

int Sampler::jumps_per_draw() const {
  return static_cast<int>(std::ceil(0.4 / std::max(jump_acceptance_, 1e-3)));
}

int Sampler::draws_per_iteration() const { return 1 + jumps_per_iteration() / jumps_per_draw(); }

double Sampler::expected_efficiency() const {
  return jump_acceptance_ < good_jumps ? 0.4 : jump_acceptance_ / (2 - jump_acceptance_);
}

Draws Sampler::no_draws() const {
  Draws draws;
  draws.chains = chains_.count();
  draws.tallies = Eigen::ArrayXd::Zero(Tally::travel + target_.dimension());
  return draws;
}

Draws Sampler::iterate(int iterations) {
  const int d = target_.dimension();
  const int draws_each = iterations * draws_per_iteration();
  Draws draws = no_draws();
  draws.trajectories = iterations;
  draws.jumps = iterations * jumps_per_iteration();
  const MatrixBuffer kept(target_.device(), static_cast<long>(draws_each) * (1 + d), draws.chains);
  const MatrixBuffer weights(target_.device(), draws.jumps, draws.chains);
  const kernels::Chains& view = chains_.view();

  chains_.tune({tuning_});
  long kept_rows = 0;
  const auto keep = [&] {
    chains_.queue(kernels::Copy{view.current.from(PointRows::labelling), kept.view().from(kept_rows), 1 + d});
    kept_rows += 1 + d;
  };
  for (long iteration = 0, jumps = 0; iteration < iterations; ++iteration) {
    chains_.queue_hmc(leapfrog_steps());
    keep();
    for (int jump = 1; jump <= jumps_per_iteration(); ++jump) {
      chains_.queue_jump();
      chains_.queue(kernels::Copy{view.notes.from(kernels::Note::log_weight), weights.view().from(jumps++), 1});
      if (jump % jumps_per_draw() == 0) keep();
    }
  }
  chains_.run();

  draws.tallies = chains_.collect_tallies().row(0);
  draws.log_weights = weights.download(0, draws.jumps).reshaped();
  const Eigen::MatrixXd table = kept.download(0, kept_rows);
  draws.positions.resize(static_cast<Index>(draws_each) * draws.chains, d);
  draws.labellings.resize(draws.positions.rows());
  for (Index draw = 0; draw < draws_each; ++draw) {
    draws.labellings.segment(draw * draws.chains, draws.chains) = table.col(draw * (1 + d));
    draws.positions.middleRows(draw * draws.chains, draws.chains) = table.middleCols(draw * (1 + d) + 1, d);
  }
  return draws;
}

bool Sampler::extend(Draws& draws, int per_chain) {
  const double chains = draws.chains;
  const double work = chains * (chains_.rows_each() + 100.0 * target_.dimension()) * (leapfrog_steps() + jumps_per_iteration());
  const double storage = chains * draws_per_iteration() * (target_.dimension() + 2);
  const int width = target_.device().geometry().search_width;
  const int batch = std::max(1, static_cast<int>(std::min(batch_work * width * width / work, batch_storage / storage)));
  std::vector<Draws> batches;
  bool going = true;
  for (int have = draws.per_chain(); going && have < per_chain; have += batches.back().per_chain()) {
    batches.push_back(iterate(std::min(batch, (per_chain - have - 1) / draws_per_iteration() + 1)));
    going = target_.report("sampling", static_cast<double>(have + batches.back().per_chain()) / per_chain);
  }
  // Joined pairwise, so that a long run copies each draw a few times only.
  for (std::size_t gap = 1; gap < batches.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < batches.size(); i += 2 * gap) {
      batches[i].append(std::exchange(batches[i + gap], {}));
    }
  }
  if (!batches.empty()) draws.append(batches[0]);
  return going;
}

/// Robbins-Monro on the log step size, with the acceptance pooled over all chains. Returns the
/// draws of the later part, by when the chains have had time to respond.
Draws Sampler::adapt_step_size(int iterations) {
  Draws later = no_draws();
  const int stride = std::max(2, iterations / 12);
  for (int done = 0, update = 0; done < iterations; done += stride, ++update) {
    const Draws draws = iterate(stride);
    const double miss = draws.hmc_acceptance() - target_acceptance_;
    const double rate = draws.hmc_acceptance() < 0.3 ? 2.5 : 0.4 / (1 - target_acceptance_) / std::sqrt(1 + update);
    tuning_.step_size = std::clamp(tuning_.step_size * std::exp(std::max(rate * miss, -1.5)), 1e-8, length_);
    if (4 * done >= iterations) later.append(draws);
    target_.report_or_stop("adapting", (round_ + static_cast<double>(done) / iterations) / rounds_per_warm_up);
  }
  return later;
}

/// Doubles the trajectory while the slowest coordinate moves little and doubling pays: an
/// independent draw would move it a squared distance of 2. Returns whether the length changed.
bool Sampler::adapt_length(const Draws& draws) {
  const double travel = draws.tallies.tail(target_.dimension()).minCoeff() / draws.trajectories;
  if (const auto before = std::exchange(travel_before_, std::nullopt); before && travel < 1.5 * *before) {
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
  if (draws.divergent_share() <= tolerable_divergences || count < 2.5 || target_acceptance_ > 0.97) return false;
  target_acceptance_ = (1 + target_acceptance_) / 2;
  tuning_.step_size *= 0.7;
  return true;
}

/// Returns how much the metric changed.
double Sampler::refit(const Draws& draws) {
  const Points points = thinned(draws.positions, std::max<Index>(most_fitted_draws / 4, 40L * std::min(target_.dimension(), 100) * 4));
  const double change = tuning_.metric.refit(points, 3);
  Proposal& proposal = tuning_.proposal;
  proposal.refit(points, 3);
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
  const int first_iterations = std::max(8, 30 * d / chains_.count());
  const int first_round = round_;
  for (bool settled = false; !settled && round_ < first_round + rounds_per_warm_up; ++round_) {
    const int doublings = std::min(round_ - first_round + first_round / 2, chains_.count() > 512 ? 3 : 6);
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
  if (jump_acceptance_ <= good_jumps) jump_acceptance_ = adapt_step_size(first_iterations).jump_acceptance();
  confirm_precision();
}

void Sampler::learn_from(const Draws& draws) {
  lower_divergences(draws);
  refit(draws);
  length_settled_ = false;
}

/// The chains may have gone where the search's peaks gave no warning of.
void Sampler::confirm_precision() {
  if (!precision_.single) return;
  const Evaluated here = chains_.current();
  const Points points = labellings_.unfolded(here.positions(), here.labellings());
  precision_ = choose_precision(target_, thinned(points, 64));
  if (precision_.single) return;
  chains_.use_single_precision(false);
  chains_.place(here.positions(), here.labellings());
}

}  // namespace kilochain
