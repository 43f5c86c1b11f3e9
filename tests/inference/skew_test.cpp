// The skewed Student-t's own formulas, which HMC's accept test would hide an error in.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "host/inference/proposal.hpp"

namespace kilochain::test {
namespace {

using kernels::PointRows;
using kernels::Skew;

TEST(Skew, KeepsTheMeanAndTheScaleAndHasAnInverse) {
  constexpr double step = 0.01;
  for (const double skew : {-Skew::largest, 0.1, Skew::largest}) {
    Eigen::Array3d moments = Eigen::Array3d::Zero();
    for (int i = -800; i <= 800; ++i) {
      const double z = i * step;
      const double y = Skew::bend(z, skew);
      ASSERT_NEAR(Skew::straighten(y, skew).z, z, 1e-12);
      moments += Eigen::Array3d(y, y * y, y * y * y) * step * std::exp(-z * z / 2) /
                 std::sqrt(2 * std::numbers::pi);
    }
    EXPECT_NEAR(moments(0), 0, 1e-3);
    EXPECT_NEAR(moments(1), 1, 0.04);
    EXPECT_NEAR(moments(2) / skew, 1, 0.05);
  }
}

// Forty coordinates take more than one logarithm of their slopes.
TEST(Skew, GivesAMixtureTheGradientOfItsDensity) {
  constexpr int d = 40;
  RandomEngine random(1, Stream::checks);
  const auto normals = [&](int rows, int columns) -> Eigen::MatrixXd {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return random.normal(); });
  };
  Proposal proposal;
  for (int m = 0; m < 2; ++m) {
    Ellipsoid shape = Ellipsoid::along_axes(0.1 * normals(d, 1), Eigen::VectorXd::Ones(d), 3);
    shape.factor.bottomRows(d - 3) = 0.1 * normals(d - 3, 3);
    proposal.components.push_back({shape, 0.5, {}, normals(d, 1).array().max(0).min(0.6)});
  }
  const std::vector<double> table = proposal.table();
  const kernels::StudentMixture mixture{table.data(), nullptr, proposal.layout(), 2, 1, 8};
  Eigen::VectorXd point = normals(PointRows::position + d, 1);
  Eigen::VectorXd work(d);
  Eigen::VectorXd terms(2);
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(d);
  const auto view = [](Eigen::VectorXd& values) {
    return kernels::Vector<double>{values.data(), 1};
  };
  const auto log_density = [&](Eigen::VectorXd at) {
    return kernels::mixture_log_density(mixture, view(at), view(work), view(terms));
  };
  for (int m = 0; m < 2; ++m)
    kernels::add_component_gradient(mixture, m, view(point), view(work), log_density(point),
                                    view(gradient));
  for (int i = 0; i < d; ++i) {
    const Eigen::VectorXd step =
        1e-5 * Eigen::VectorXd::Unit(point.size(), PointRows::position + i);
    EXPECT_NEAR(gradient(i), (log_density(point + step) - log_density(point - step)) / 2e-5, 1e-7);
  }
}

}  // namespace
}  // namespace kilochain::test
