#include "host/model/joint_simulator.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace kilochain::model {
namespace {

constexpr int most_joint_tries = 10'000;

}  // namespace

JointSimulator::JointSimulator(const JointObservation& joint, std::size_t axis)
    : axis_(axis), dimension_(joint.limits.size()), components_(joint.components().size()) {
  const Expr open = joint.value.constant(std::numeric_limits<double>::infinity());
  for (const auto& [low, high] : joint.limits) {
    inputs_.insert(inputs_.end(), {low.value_or(-open), high.value_or(open)});
  }
  for (std::size_t k = 0; k < components_; ++k) {
    inputs_.push_back(components_ > 1 ? joint.distribution.weights[k] : open.constant(1));
    const MultiNormal normal = MultiNormal::from(joint.components()[k].arguments);
    const Factors factors(normal.observed_covariance());
    const std::vector<Expr> means = normal.observed_means();
    for (std::size_t i = 0; i < dimension_; ++i) {
      inputs_.push_back(where(less(0, normal.sds[i]), means[i], open.constant(std::nan(""))));
      for (std::size_t j = 0; j < i; ++j) {
        inputs_.push_back(factors.slopes[i][j] * sqrt(factors.variances[j]));
      }
      inputs_.push_back(sqrt(factors.variances[i]));
    }
  }
}

double JointSimulator::draw(std::span<const Values> inputs, Eigen::Index cell,
                            RandomEngine& random) const {
  const std::size_t stride = 1 + dimension_ + pair_count(dimension_ + 1);
  const std::span<const Values> components = inputs.subspan(2 * dimension_);
  std::array<double, max_joint_dimension> noise{};
  std::array<double, max_joint_dimension> x{};
  for (int tries = 0; tries < most_joint_tries; ++tries) {
    double left = random.uniform() - components[0](cell);
    std::size_t k = 0;
    while (left > 0 && k + 1 < components_) left -= components[++k * stride](cell);
    std::size_t next = k * stride + 1;
    bool is_kept = true;
    for (std::size_t i = 0; i < dimension_; ++i) {
      noise[i] = random.normal();
      x[i] = components[next++](cell);
      for (std::size_t j = 0; j <= i; ++j) x[i] += components[next++](cell) * noise[j];
      if (std::isnan(x[i] + left)) return std::nan("");
      is_kept = is_kept && x[i] >= inputs[2 * i](cell) && x[i] <= inputs[2 * i + 1](cell);
    }
    if (is_kept) return x[axis_];
  }
  return std::nan("");
}

Values JointSimulator::operator()(std::span<const Values> inputs, RandomEngine& random) const {
  Values result(inputs[0].rows(), inputs[0].cols());
  for (Eigen::Index cell = 0; cell < result.size(); ++cell) {
    result(cell) = draw(inputs, cell, random);
  }
  return result;
}

}  // namespace kilochain::model
