// Long tables give exact answers, whether or not a stand-in can take the place of their rows.
#include <gmock/gmock.h>

#include <Eigen/Dense>
#include <numbers>
#include <numeric>

#include "host/random.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

/// Longer than those whose steps the interpreter keeps.
constexpr int long_rows = 70'001;

const std::string line_model =
    "a[2] ~ normal(0, 10)\nobserve y ~ normal(a[0] + a[1] * (x - mean(x)), sqrt(variance))";

struct Line {
  Numbers x, y, variance;

  Line() {
    RandomEngine random(1, Stream::checks);
    for (int row = 0; row < long_rows; ++row) {
      x.push_back(2'459'000 + 10 * random.uniform());
      variance.push_back(0.1 + random.uniform());
      y.push_back(0.5 * (x.back() - 2'459'000) + std::sqrt(variance.back()) * random.normal());
    }
  }

  Table table() const {
    return {"line", {Column("x", x), Column("y", y), Column("variance", variance)}};
  }

  /// The model is linear and normal, so its posterior and evidence are known.
  void expect_exact(const Result& result) const {
    long double total = 0;
    for (const double value : x) total += value;
    Eigen::Matrix2d precision = Eigen::Matrix2d::Identity() / 100;
    Eigen::Vector2d pull = Eigen::Vector2d::Zero();
    double log_evidence = -std::log(100);
    for (int row = 0; row < long_rows; ++row) {
      const Eigen::Vector2d design(1, x[row] - static_cast<double>(total / long_rows));
      precision += design * design.transpose() / variance[row];
      pull += design * y[row] / variance[row];
      log_evidence -=
          (y[row] * y[row] / variance[row] + std::log(2 * std::numbers::pi * variance[row])) / 2;
    }
    const Eigen::Matrix2d covariance = precision.inverse();
    log_evidence += (pull.dot(covariance * pull) - std::log(precision.determinant())) / 2;
    ASSERT_TRUE(result.converged) << testing::PrintToString(result.warnings);
    for (const int i : {0, 1}) {
      const Parameter& found = result.parameters[i];
      EXPECT_NEAR(found.estimate.mean, (covariance * pull)(i), 5 * found.diagnostics.mcse);
      EXPECT_NEAR(found.estimate.sd / std::sqrt(covariance(i, i)), 1,
                  5 / std::sqrt(2 * found.diagnostics.ess_tail));
    }
    const LogEvidence found = result.log_evidence.value_or(LogEvidence{});
    // The sum over rows may add 0.01 of noise to each of the 32 points that fix its offset.
    EXPECT_NEAR(found.value.value_or(0), log_evidence, 5 * std::hypot(found.error, 0.002));
  }
};

TEST_P(EveryBackend, FitsALongRegressionOnATenthOfItsRows) {
  const Line line;
  Options options;
  options.chains = 64;
  const Result result = fit_with(GetParam(), line.table(), line_model, options);
  line.expect_exact(result);
  EXPECT_LT(result.sampling.rows_summed, long_rows / 10);
}

TEST(LongTable, HeedsAFewRowsThatOutweighTheRest) {
  Line line;
  for (const int row : {5, 30'000, 60'000}) line.variance[row] = 1e-6;
  line.expect_exact(fit_with(Backend::cpu, line.table(), line_model));
}

TEST(LongTable, KeepsTheRowsOfARareGroup) {
  const Numbers x = draw_clusters({{20, 0.2, 0.5}, {long_rows, 0, 0.5}});
  Numbers group(x.size());
  std::fill_n(group.begin(), 20, 1);
  const Result result = fit_with(Backend::cpu, {"table", {Column("x", x), Column("g", group)}},
                                 "a[g] ~ normal(1, 2)\nobserve x ~ normal(a[g], 0.5)");
  const Parameter& rare = result.parameters[0];
  const double total = std::accumulate(x.begin(), x.begin() + 20, 0.0);
  EXPECT_NEAR(rare.estimate.mean, (0.25 + 4 * total) / 80.25, 5 * rare.diagnostics.mcse);
  EXPECT_LT(result.sampling.rows_summed, long_rows / 5);
}

// Under a flat prior, the others' mean predicts a row with a variance of n / (n - 1).
TEST(LongTable, IsCrossValidatedRowByRow) {
  Numbers x = draw_clusters({{120'000, 0, 1}});
  x[7] = 150;
  Options options;
  options.loo = true;
  const Loo loo =
      fit(table_of(x), {"model", "a ~ normal(0, 1e4)\nobserve x ~ normal(a, 1)"}, options)
          .loo.value_or(Loo{});
  const Eigen::Map<const Eigen::ArrayXd> rows(x.data(), std::ssize(x));
  const auto n = static_cast<double>(x.size());
  const Eigen::ArrayXd misses = rows - (rows.sum() - rows) / (n - 1);
  const Eigen::ArrayXd exact =
      -(misses.square() * (n - 1) / n + std::log(2 * std::numbers::pi * n / (n - 1))) / 2;
  // A row's term has an sd of |x| / sqrt(n) over the draws, and their total one of 1 / sqrt(2).
  ASSERT_EQ(loo.pointwise.size(), x.size());
  EXPECT_NEAR(loo.pointwise[0], exact(0), 5 * std::abs(misses(0)) / std::sqrt(n * 64));
  EXPECT_NEAR(loo.pointwise[7], exact(7), 5 * 150 / std::sqrt(n * 500));
  EXPECT_NEAR(loo.elpd.value, exact.sum(), 5 * std::sqrt(2.0 / 64));
  EXPECT_EQ(loo.good, x.size());
}

TEST(LongTable, NamesABadCellInALateTile) {
  Line line;
  line.variance[long_rows - 1] = -1;
  EXPECT_THAT([&] { fit(line.table(), {"model", line_model}); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("row 70000")));
}

TEST(LongTable, SkipsItsBlanks) {
  Numbers x = draw_clusters({{long_rows, -1, 1}, {30'000, 4, 1}});
  const Result whole = fit(table_of(x), {"model", two_normals()});
  x.insert(x.begin() + 50'000, 3, std::nan(""));
  const Result gappy = fit(table_of(x), {"model", two_normals()});
  EXPECT_EQ(gappy.rows.skipped, 3U);
  EXPECT_TRUE(gappy.parameters[1].draws == whole.parameters[1].draws);
}

TEST(LongTable, ShowsAComponentWithAThousandthOfItsRows) {
  const Result result =
      fit(table_of(draw_clusters({{199'800, 0, 1}, {200, 9, 0.3}})), {"model", two_normals()});
  ASSERT_TRUE(result.converged);
  EXPECT_EQ(result.components.at(1).rows, 200U);
  EXPECT_EQ(result.rows.component.back(), 1);
}

}  // namespace
}  // namespace kilochain::test
