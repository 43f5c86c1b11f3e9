// Evidences, against closed forms and quadrature.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "tests/support/backends.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

double normal_log_density(double x, double mean, double sd) {
  return -0.5 * std::pow((x - mean) / sd, 2) - std::log(sd * std::sqrt(2 * std::numbers::pi));
}

void expect_evidence(const Result& result, double exact, double largest_error = 0.03) {
  ASSERT_TRUE(result.converged) << testing::PrintToString(result.warnings);
  const LogEvidence& found = result.log_evidence.value();
  EXPECT_NEAR(found.value.value(), exact, 5 * found.error) << found.method;
  EXPECT_LE(found.error, largest_error) << found.method;
}

/// Each group has one row, so each row is normal about 0 with variance 2^2 + 1.
const std::string independent_groups = "m[g] ~ normal(0, 2)\nobserve x ~ normal(m[g], 1)";

std::pair<Table, double> one_row_groups(int count) {
  const Numbers x = draw_clusters({{count, 0, 2}});
  Numbers groups;
  double exact = 0;
  for (const double value : x) {
    groups.push_back(static_cast<double>(groups.size()));
    exact += normal_log_density(value, 0, std::sqrt(5.0));
  }
  return {{"table", {Column("x", x), Column("g", groups)}}, exact};
}

TEST(Evidence, IsRightByEveryMethod) {
  using enum EvidenceMethod;
  const auto [table, exact] = one_row_groups(2);
  for (const EvidenceMethod method :
       {automatic, bridge, smc, laplace, quadrature, prior, density}) {
    Options options;
    options.evidence = method;
    expect_evidence(fit_with(Backend::cpu, table, independent_groups, options), exact);
  }
}

TEST(Evidence, RefusesQuadratureInManyDimensions) {
  Options options;
  options.evidence = EvidenceMethod::quadrature;
  EXPECT_THROW(fit_with(Backend::cpu, one_row_groups(4).first, independent_groups, options),
               InputError);
}

TEST(Evidence, IsUnresolvedWherePriorDrawsMissThePosterior) {
  Options options;
  options.evidence = EvidenceMethod::prior;
  const Result result =
      fit_with(Backend::cpu, one_row_groups(60).first, independent_groups, options);
  EXPECT_FALSE(result.converged);
  EXPECT_FALSE(result.log_evidence.value().value.has_value());
  EXPECT_THAT(result.warnings, testing::Contains(testing::HasSubstr("unresolved")));
}

/// Every row shares one offset, which correlates 150 coordinates beyond what a diagonal metric
/// holds. The rows are normal with covariance a I + b 1 1^T.
TEST(Evidence, IsRightInHighDimension) {
  constexpr int count = 150;
  constexpr double a = 5;
  constexpr double b = 1;
  const Table table = one_row_groups(count).first;
  double sum = 0;
  double exact = -0.5 * std::log(1 + count * b / a);
  for (const double value : table.columns()[0].numbers()) {
    sum += value;
    exact += normal_log_density(value, 0, std::sqrt(a));
  }
  exact += 0.5 * sum * sum * b / (a * (a + count * b));
  const std::string model =
      "c ~ normal(0, 1)\nm[g] ~ normal(0, 2)\nobserve x ~ normal(c + m[g], 1)";
  expect_evidence(fit_with(Backend::cpu, table, model), exact, 0.1);
}

TEST(Evidence, CountsAPlateauByItsWidth) {
  const Result result =
      fit_with(Backend::cpu, table_of({1}), "t ~ uniform(0, 1)\nobserve x ~ bernoulli(t < 0.1)");
  expect_evidence(result, std::log(0.1));
}

/// With a prior of 1 / (theta log 1000), Z is the integral of theta^-(n + 1) from the largest row.
TEST(Evidence, FindsAWallAtTheEndOfALongTable) {
  Numbers x = draw_clusters({{4000, 0, 1}});
  for (double& value : x) value = 3 * std::erf(std::abs(value) / std::numbers::sqrt2);
  const double exact = -4000 * std::log(std::ranges::max(x)) - std::log(4000 * std::log(1000.0));
  const std::string model = "theta ~ log_uniform(0.1, 100)\nobserve x ~ uniform(0, theta)";
  expect_evidence(fit_with(Backend::cpu, table_of(x), model), exact);
}

struct Sinusoid {
  int rows;
  double noise;
  double highest;  ///< frequency under the prior

  /// Times span 30, so peaks are about noise / (12 sqrt(rows)) wide; the grid is finer than that.
  void check(int seeds) const {
    std::mt19937_64 random(5);
    Numbers t(rows);
    Numbers x = draw_clusters({{rows, 0, noise}});
    for (int row = 0; row < rows; ++row) {
      t[row] = std::uniform_real_distribution(0.0, 30.0)(random);
      x[row] += std::sin(3.7 * t[row]);
    }
    const double step = noise / (20 * std::sqrt(rows));
    Eigen::ArrayXd logs = Eigen::ArrayXd::Zero(static_cast<long>(highest / step));
    for (long cell = 0; cell < logs.size(); ++cell) {
      const double f = (static_cast<double>(cell) + 0.5) * step;
      for (int row = 0; row < rows; ++row)
        logs(cell) += normal_log_density(x[row], std::sin(f * t[row]), noise);
    }
    const double exact =
        logs.maxCoeff() + std::log((logs - logs.maxCoeff()).exp().sum() * step / highest);
    const std::string model = "f ~ uniform(0, " + std::to_string(highest) +
                              ")\nobserve x ~ normal(sin(f * t), " + std::to_string(noise) + ")";
    Options options;
    for (; options.seed <= static_cast<std::uint64_t>(seeds); ++options.seed) {
      expect_evidence(
          fit_with(Backend::cpu, {"table", {Column("x", x), Column("t", t)}}, model, options),
          exact);
    }
  }
};

TEST(Search, FindsOnePeakAmongThousands) { Sinusoid{30, 0.5, 500}.check(10); }

TEST(Search, FindsASignalTooWeakForASampleOfTheRows) { Sinusoid{10000, 9, 5}.check(1); }

}  // namespace
}  // namespace kilochain::test
