#include "host/inference/tempering.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kilochain {
namespace {

using Eigen::ArrayXd;

constexpr int most_temperatures = 300;
constexpr double kept_share = 0.4;
constexpr int leapfrog_steps = 4;

/// The largest rise in temperature, up to `room`, whose weights keep an effective sample size of
/// `kept_share` of the living particles. Bisects its logarithm: a vague prior needs rises of
/// 1e-300.
double next_rise(const ArrayXd& below_best, double room) {
  const auto living = static_cast<double>(below_best.isFinite().count());
  const auto keeps_enough = [&](double rise) {
    const ArrayXd weights = (rise * below_best).max(-700).exp();
    return weights.sum() * weights.sum() >= kept_share * living * weights.square().sum();
  };
  if (keeps_enough(room)) return room;
  double high = std::log(room);
  double low =
      std::min(high, -std::log(-below_best.isFinite().select(below_best, 0).minCoeff())) - 1;
  while (high - low > 0.1) {
    const double middle = (low + high) / 2;
    (keeps_enough(std::exp(middle)) ? low : high) = middle;
  }
  return std::min(std::exp(low), room);
}

/// For a normal of sd s, the mean of log |gradient| is -log s - 0.635. Gradients give the width of
/// the modes that the particles are in, where their spread would give the distance between modes.
Proposal metric_from(const ArrayXd& mean_log_gradient, const Eigen::VectorXd& prior_scale) {
  const Eigen::VectorXd scale =
      (-mean_log_gradient - 0.635).exp().min(2 * prior_scale.array()).max(1e-300);
  return {{{Ellipsoid::along_axes(Eigen::VectorXd::Zero(scale.size()), scale, 0)}}};
}

}  // namespace

Eigen::VectorXd robust_scale(Points draws) {
  Eigen::VectorXd scale(draws.cols());
  for (Eigen::Index i = 0; i < draws.cols(); ++i) {
    double* begin = draws.col(i).data();
    double* upper = begin + 3 * draws.rows() / 4;
    double* lower = begin + draws.rows() / 4;
    std::nth_element(begin, upper, begin + draws.rows());
    std::nth_element(begin, lower, upper);
    scale(i) = std::clamp((*upper - *lower) / 1.349, 1e-150, 1e150);
  }
  return scale;
}

Islands temper(Target& target, const Points& prior_draws, const TemperingPlan& plan,
               RandomEngine& random) {
  const int count = plan.islands;
  const Eigen::Index size = prior_draws.rows() / count;
  const Eigen::VectorXd prior_scale =
      plan.settling_steps > 0 ? target.prior_scale() : robust_scale(prior_draws);
  Population particles(target, plan.extent, static_cast<int>(size), count);
  particles.use_single_precision(plan.single_precision);
  const bool walks = !target.has_gradient();
  const double target_acceptance = walks ? 0.35 : 0.7;
  particles.place(prior_draws, {}, !walks);
  std::vector<Tuning> tunings(count, {.metric = {},
                                      .temperature = plan.settling_steps > 0 ? 1.0 : 0.0,
                                      .step_size = plan.settling_steps > 0 ? 0.2 : 0.6,
                                      .short_step_share = 0.25});
  ArrayXd log_evidence = ArrayXd::Zero(count);

  const auto is_cold = [](const Tuning& tuning) { return tuning.temperature == 1; };
  for (int step = 0; step < most_temperatures &&
                     (step < plan.settling_steps || !std::ranges::all_of(tunings, is_cold));
       ++step) {
    const ArrayXd log_likelihoods = particles.log_likelihoods();
    std::vector<double> resampling;
    for (int island = 0; island < count; ++island) {
      const ArrayXd own = log_likelihoods.segment(island * size, size);
      const double best = own.maxCoeff();
      double& temperature = tunings[island].temperature;
      const double room = 1 - temperature;
      const double rise =
          std::isfinite(best) && room > 0
              ? std::clamp(plan.least_growth * temperature, next_rise(own - best, room), room)
              : room;
      if (room > 0) {
        log_evidence(island) +=
            std::isfinite(best) ? rise * best + std::log((rise * (own - best)).exp().mean()) : best;
      }
      temperature = rise == room ? 1 : temperature + rise;
      resampling.insert(resampling.end(), {rise, best, random.uniform()});
    }
    particles.resample(resampling);
    particles.tune(tunings);
    if (walks) particles.queue_gradients();
    const Pooled gradients = particles.mean_log_gradients();
    for (int island = 0; island < count; ++island) {
      tunings[island].metric = metric_from(gradients.row(island), prior_scale);
    }
    particles.tune(tunings);
    for (int trajectory = 0; trajectory < plan.trajectories; ++trajectory) {
      if (walks) {
        particles.queue_walk(4 + 2 * target.dimension());
      } else {
        particles.queue_hmc(leapfrog_steps);
      }
    }
    particles.run();

    const ArrayXd acceptance =
        particles.collect_tallies().col(kernels::Tally::acceptance) / plan.trajectories;
    for (int island = 0; island < count; ++island) {
      double& step_size = tunings[island].step_size;
      step_size = std::min(step_size * std::exp(2 * (acceptance(island) - target_acceptance)), 2.0);
    }
    target.report_or_stop("searching", std::pow(tunings[0].temperature, 0.2));
  }
  for (int island = 0; island < count; ++island) {
    if (!is_cold(tunings[island])) log_evidence(island) = -std::numeric_limits<double>::infinity();
  }
  return {particles.current(), log_evidence, tunings[0].metric.components[0].shape.scale()};
}

}  // namespace kilochain
