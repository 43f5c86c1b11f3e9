#include "host/evidence/annealing.hpp"

#include <algorithm>
#include <cmath>

namespace kilochain {
namespace {

using Eigen::ArrayXd;

/// One log weight for each particle: the sum over steps of the rise in temperature times
/// log(p / q), with a local move at each new temperature (Neal 2001).
ArrayXd anneal(Population& particles, const Sampler& sampler, int temperatures, Target& target) {
  Tuning tuning = sampler.tuning();
  tuning.temperature = 0;
  particles.tune({tuning});
  particles.queue(kernels::ProposeJump{target.next_step()});
  particles.queue_evaluation();
  particles.queue_adoption();
  particles.run();
  ArrayXd log_weights = ArrayXd::Zero(particles.count());
  for (int step = 1; step <= temperatures; ++step) {
    log_weights += particles.log_likelihoods() / temperatures;
    tuning.temperature = static_cast<double>(step) / temperatures;
    particles.tune({tuning});
    sampler.queue_move(particles);
    particles.run();
    target.report_or_stop("weighing", tuning.temperature);
  }
  return log_weights;
}

double variance_of_finite(const ArrayXd& values) {
  const auto count = static_cast<double>(values.isFinite().count());
  const double mean = values.isFinite().select(values, 0).sum() / count;
  return values.isFinite().select(values - mean, 0).square().sum() / (count - 1);
}

}  // namespace

Measure anneal_from_proposal(const SampledPosterior& posterior) {
  const Sampler& sampler = posterior.sampler;
  const auto particles = sampler.new_population(posterior.draws.chains);
  particles->rebase();
  const double step_work = particles->count() * sampler.steps_per_move() *
                           posterior.target.work(sampler.precision().extent);
  // Thousands of latent values leave the goal out of reach, and then the fit is not kept waiting.
  const double budgets = posterior.target.dimension() > 1000 ? 0.25 : 3;
  double steps_left = budgets * posterior.budget() / step_work;
  const auto pass = [&](int temperatures) {
    steps_left -= temperatures;
    return anneal(*particles, sampler, temperatures, posterior.target);
  };
  // The variance of the log weights falls as 1 / temperatures; about 1/2 makes the best use of
  // both.
  int temperatures = 16;
  for (double variance = variance_of_finite(pass(temperatures));
       variance > 1 && temperatures < steps_left / 8;
       variance = variance_of_finite(pass(temperatures))) {
    temperatures =
        static_cast<int>(std::min(temperatures * std::min(1.5 * variance, 8.0), steps_left / 6));
  }
  ArrayXd log_weights;
  Measure measure;
  while (measure.error > goal_error && (steps_left > 0 || log_weights.size() < 256)) {
    log_weights.conservativeResize(log_weights.size() + particles->count());
    log_weights.tail(particles->count()) = pass(temperatures);
    measure = log_mean(log_weights);
  }
  measure.value += posterior.log_correction();
  return measure;
}

Measure temper_from_prior(const SampledPosterior& posterior) {
  constexpr int islands = 32;
  Target& target = posterior.target;
  const Precision& precision = posterior.sampler.precision();
  RandomEngine random(target.options().seed, Stream::evidence);
  const std::int64_t start = target.evaluations();
  Measure measure;
  for (int size = 256;; size *= 4) {
    const TemperingPlan plan{Extent::all_rows,
                             precision.single && precision.extent == Extent::all_rows, islands,
                             3 + target.dimension() / 4};
    measure =
        log_mean(temper(target, target.model().prior_draws(islands * size, random), plan, random)
                     .log_evidence,
                 islands / 4.0);
    const double spent =
        static_cast<double>(target.evaluations() - start) * target.work(Extent::all_rows);
    if (measure.error <= goal_error || spent > 2 * posterior.budget() || size >= 16384)
      return measure;
  }
}

}  // namespace kilochain
