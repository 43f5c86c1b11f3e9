#include "host/inference/climb.hpp"

#include <algorithm>

namespace kilochain {
namespace {

using kernels::ClimbRows;

constexpr int steps_between_checks = 8;
constexpr double settled_gain = 0.01;
constexpr double stalled_reach = 1e-13;

/// Lanes that crawl along a ridge, or down an endless funnel, need not hold up the rest.
bool done(const Eigen::MatrixXd& state, const Eigen::ArrayXd& heights,
          const Eigen::ArrayXd& before) {
  const auto rising = heights.isFinite() && state.col(ClimbRows::reach).array() > stalled_reach &&
                      (state.col(ClimbRows::gain).array() > settled_gain || heights - before > 1);
  const auto resting = heights.isFinite() && !rising;
  return rising.count() <= heights.isFinite().count() / 5 &&
         (!rising.any() ||
          resting.select(heights, -1e300).maxCoeff() > rising.select(heights, -1e300).minCoeff());
}

Eigen::ArrayXd heights_of(const Evaluated& points, double temperature) {
  const Eigen::ArrayXd plain = points.log_density();
  return plain.isFinite().select(plain + (temperature - 1) * points.log_likelihood(), plain);
}

}  // namespace

Points positions_of(const std::vector<Summit>& summits) {
  Points positions(std::ssize(summits), summits.at(0).position.size());
  for (Eigen::Index i = 0; i < positions.rows(); ++i) positions.row(i) = summits[i].position;
  return positions;
}

std::vector<Summit> climb(Target& target, Extent extent, bool single_precision,
                          const Points& starts, const Eigen::VectorXd& scale, double temperature,
                          std::optional<CoordinateRange> moving) {
  const auto [first, d] = moving.value_or(CoordinateRange{0, target.dimension()});
  Population climbers(target, extent, static_cast<int>(starts.rows()));
  climbers.use_single_precision(single_precision);
  if (temperature != 1) climbers.tune({Tuning{.metric = {}, .temperature = temperature}});
  MatrixBuffer state(target.device(), ClimbRows{d}.size(), climbers.count());
  Eigen::MatrixXd initial = Eigen::MatrixXd::Zero(climbers.count(), ClimbRows::diagonal + d);
  initial.col(ClimbRows::reach).setConstant(0.25);
  initial.col(ClimbRows::boost).setOnes();
  initial.rightCols(d).rowwise() = scale.segment(first, d).cwiseAbs2().transpose();
  state.upload(0, initial);
  const Eigen::VectorXd inverse = scale.segment(first, d).cwiseInverse();
  const Buffer<double> inverse_scale(target.device(), std::vector(inverse.begin(), inverse.end()));

  const kernels::Ascent ascent{first, d, inverse_scale.data()};

  climbers.place(starts);
  climbers.queue(kernels::Climb{state.view(), ascent, true});
  Evaluated reached = climbers.current();
  const int most_steps = std::min(200 + 20 * d, 2000);
  for (int steps = 0; steps < most_steps; steps += steps_between_checks) {
    for (int step = 0; step < steps_between_checks; ++step) {
      climbers.queue_evaluation();
      climbers.queue(kernels::Climb{state.view(), ascent, false});
    }
    climbers.run();
    const Eigen::ArrayXd before = heights_of(reached, temperature);
    reached = climbers.current();
    if (done(state.download(0, ClimbRows::gain + 1), heights_of(reached, temperature), before))
      break;
    target.report_or_stop("searching", 0);
  }

  const Points positions = reached.positions();
  const Eigen::ArrayXd heights = heights_of(reached, temperature);
  Eigen::MatrixXd scales = scale.transpose().replicate(climbers.count(), 1);
  scales.middleCols(first, d) = state.download(ClimbRows::diagonal, d).cwiseSqrt();
  const Eigen::MatrixXd gains = state.download(ClimbRows::gain, 1);
  std::vector<Summit> summits;
  for (Eigen::Index i = 0; i < starts.rows(); ++i) {
    if (std::isfinite(heights(i)))
      summits.push_back({positions.row(i), scales.row(i), heights(i), !(gains(i) > 2)});
  }
  std::ranges::stable_sort(summits, {}, [](const Summit& summit) { return -summit.log_density; });
  return summits;
}

}  // namespace kilochain
