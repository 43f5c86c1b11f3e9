// Mixtures of several columns, on generated data.
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "kilochain/mixture.hpp"
#include "tests/cli/program.hpp"

namespace kilochain {
namespace {

using testing::HasSubstr;

struct Cluster {
  int rows;
  std::array<double, 5> arguments;  ///< the means, the sds and the correlation
};

struct Plane {
  std::vector<double> x;
  std::vector<double> y;

  Plane(const std::vector<Cluster>& clusters, double step) {
    std::mt19937_64 random(1);
    std::normal_distribution<double> normal;
    for (const auto& [rows, arguments] : clusters) {
      const auto [mean_x, mean_y, sd_x, sd_y, r] = arguments;
      for (int i = 0; i < rows; ++i) {
        const double u = normal(random);
        const double v = r * u + std::sqrt(1 - r * r) * normal(random);
        x.push_back(step * std::round((mean_x + sd_x * u) / step));
        y.push_back(step * std::round((mean_y + sd_y * v) / step));
      }
    }
  }

  Table table() const { return {"t", {Column("x", x), Column("y", y)}}; }
};

/// They share their mean in x.
const std::vector<Cluster> stacked_clusters{{200, {0, -4, 1, 1, 0.7}}, {100, {0, 4, 1, 1.5, -0.5}}};

TEST(Clusters, ThatShareAMeanAreToldApartAndSimulatedTogether) {
  Options options;
  options.predict.posterior = options.predict.labels = 64;
  const Result result =
      mixture(Plane(stacked_clusters, 0.01).table(), {.columns = {"x", "y"}}, options)
          .fits[0]
          .result;
  ASSERT_TRUE(result.converged && result.relabelled);
  const int lower = result.rows.component.front();
  for (const int k : {0, 1}) {
    const Component& found = result.components[k == 0 ? lower : 1 - lower];
    ASSERT_EQ(found.arguments.size(), 5);
    EXPECT_EQ(found.arguments[4].name, "correlation[x, y]");
    EXPECT_NEAR(static_cast<double>(found.rows), stacked_clusters[k].rows, 3);
    for (std::size_t i = 0; i < 5; ++i) {
      const Estimate& estimate = found.arguments[i].estimate;
      EXPECT_NEAR(estimate.mean, stacked_clusters[k].arguments.at(i), 5 * estimate.sd);
      EXPECT_LT(estimate.sd, 0.25);
    }
  }
  const std::vector<Observed>& observed = result.predictions.observed;
  EXPECT_EQ(observed[0].labels, observed[1].labels);
  // The lower cluster's covariance is 0.7, which 200 rows fix to sqrt(1.49 / 200).
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < observed[0].posterior_predictive.size(); ++i) {
    const double y = observed[1].posterior_predictive[i];
    sum += y < 0 ? observed[0].posterior_predictive[i] * (y + 4) : 0;
    count += y < 0 ? 1 : 0;
  }
  EXPECT_NEAR(sum / count, 0.7, 5 * std::sqrt(1.49 / 200));
}

TEST(Clusters, KeepTheirEvidenceInAnyUnitsAndOrder) {
  Plane plane(stacked_clusters, 0.01);
  const MixtureChoice plain = mixture(plane.table(), {.columns = {"x", "y"}, .fewest = 1});
  for (double& x : plane.x) x = 2459000 + x / 1000;
  for (double& y : plane.y) y *= -1e9;
  const MixtureChoice moved = mixture(plane.table(), {.columns = {"y", "x"}, .fewest = 1});
  ASSERT_TRUE(plain.trustworthy && moved.trustworthy);
  EXPECT_EQ(plain.best, 1);
  for (const int i : {0, 1}) {
    const LogEvidence& a = *plain.fits[i].result.log_evidence;
    const LogEvidence& b = *moved.fits[i].result.log_evidence;
    EXPECT_NEAR(*b.value + 300 * std::log(1e6), *a.value, 5 * std::hypot(a.error, b.error));
  }
}

// A component on the repeated point, or on the diagonal through it, would have no width.
TEST(Clusters, DoNotCollapseOntoTies) {
  const Plane plane({{200, {0, 0, 3, 3, 0}}, {60, {1, 1, 1e-9, 1e-9, 0}}}, 1);
  const MixtureChoice choice = mixture(plane.table(), {.columns = {"x", "y"}});
  EXPECT_TRUE(choice.trustworthy);
  EXPECT_THAT(choice.warnings, testing::Contains(HasSubstr("no wider than the rounding")));
  // No point of the grid has a probability above 1.
  EXPECT_LT(*choice.fits[0].result.log_evidence->value, 0);
}

TEST(Clusters, ComeFromTheCommandLineWithTheirFigure) {
  const Scratch scratch;
  const Plane plane(stacked_clusters, 0.01);
  std::string csv = "x,y\n";
  for (std::size_t i = 0; i < plane.x.size(); ++i) {
    csv += std::to_string(plane.x[i]) + ',' + std::to_string(plane.y[i]) + '\n';
  }
  scratch.write("t.csv", csv);
  const Outcome outcome = run_script(scratch, R"(
      groups() { "$KILOCHAIN" mixture --column x --column y t.csv "$@"; }
      groups --show-model >m.model && "$KILOCHAIN" fit t.csv m.model --json >fit.json &&
      groups --out out)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("correlation[x, y]"));
  EXPECT_EQ(nlohmann::json::parse(scratch.read("fit.json"))["components"],
            nlohmann::json::parse(scratch.read("out/summary.json"))["fits"]["2"]["components"]);
  EXPECT_THAT(scratch.read("out/rows.csv"), testing::StartsWith("row,p0,p1,component\n"));
  EXPECT_THAT(scratch.read("out/report.html"), HasSubstr("The ellipses hold"));
}

}  // namespace
}  // namespace kilochain
