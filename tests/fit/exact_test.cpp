// Whole fits, against posteriors that are known in closed form or by quadrature.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <functional>
#include <numbers>
#include <numeric>

#include "tests/support/backends.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

/// Leaves out the grid, where a GPU's thousands of chains would take a single core too long.
class RealBackend : public EveryBackend {};
INSTANTIATE_TEST_SUITE_P(, RealBackend, testing::Values(Backend::cpu, Backend::cuda),
                         testing::PrintToStringParamName());

struct Moments {
  double mean;
  double sd;
};

struct Interval {
  double low;
  double high;
};

/// The moments of each argument of a density, by the midpoint rule.
std::array<Moments, 2> integrate(const std::function<double(double, double)>& log_density,
                                 Interval first, Interval second) {
  constexpr int cells = 300;
  const auto fraction = [](int cell, int axis) {
    return ((axis == 0 ? cell % cells : cell / cells) + 0.5) / cells;
  };
  Numbers logs(static_cast<std::size_t>(cells) * cells);
  for (int cell = 0; cell < std::ssize(logs); ++cell) {
    logs[cell] = log_density(std::lerp(first.low, first.high, fraction(cell, 0)),
                             std::lerp(second.low, second.high, fraction(cell, 1)));
  }
  const double peak = std::ranges::max(logs);
  const auto along = [&](int axis, Interval range) -> Moments {
    std::array<double, 3> sums{};
    for (int cell = 0; cell < std::ssize(logs); ++cell) {
      const double mass = std::exp(logs[cell] - peak);
      const double t = fraction(cell, axis);
      sums = {sums[0] + mass, sums[1] + mass * t, sums[2] + mass * t * t};
    }
    const double mean = sums[1] / sums[0];
    return {std::lerp(range.low, range.high, mean),
            (range.high - range.low) * std::sqrt(sums[2] / sums[0] - mean * mean)};
  };
  return {along(0, first), along(1, second)};
}

/// Less a constant.
double log_normal(double x, double mean, double sd) {
  return -std::log(sd) - 0.5 * std::pow((x - mean) / sd, 2);
}

const Parameter& named(const Result& result, const std::string& name) {
  const auto found = std::ranges::find(result.parameters, name, &Parameter::name);
  return result.parameters.at(found - result.parameters.begin());
}

/// Five standard errors. That of an sd is sd sqrt((kurtosis - 1) / 4 n), and no kurtosis here is
/// above 9.
void expect_posterior(const Result& result, const std::string& name, Moments exact) {
  const Parameter& parameter = named(result, name);
  const Diagnostics& found = parameter.diagnostics;
  EXPECT_GE(found.ess_bulk, Options().ess) << name;
  EXPECT_NEAR(parameter.estimate.mean, exact.mean, 5 * found.mcse) << name;
  EXPECT_NEAR(parameter.estimate.sd, exact.sd,
              5 * exact.sd * std::sqrt(2 / std::min(found.ess_bulk, found.ess_tail)))
      << name;
}

Result sound_fit(Backend backend, const Table& table, const std::string& model) {
  Result result = fit_with(backend, table, model);
  EXPECT_TRUE(result.converged) << testing::PrintToString(result.warnings);
  return result;
}

Table grouped(const Numbers& x, int groups) {
  Numbers g(x.size());
  for (std::size_t row = 0; row < x.size(); ++row) g[row] = static_cast<double>(row % groups);
  return {"table", {Column("x", x), Column("g", g)}};
}

void check_conjugate_normal(Backend backend, int dimension) {
  const Numbers x = draw_clusters({{2 * dimension, 3, 2}});
  const Result result = sound_fit(backend, grouped(x, dimension),
                                  "a[g] ~ normal(1, 2)\nobserve x ~ normal(a[g], 0.5)");
  const double precision = 1.0 / 4 + 2 * 4;
  for (int g = 0; g < dimension; ++g) {
    expect_posterior(
        result, "a[" + std::to_string(g) + "]",
        {(1.0 / 4 + 4 * (x[g] + x[g + dimension])) / precision, 1 / std::sqrt(precision)});
  }
}

TEST_P(EveryBackend, FitsAConjugateNormal) { check_conjugate_normal(GetParam(), 2); }

// The last is past the dimension at which metrics stop being dense.
TEST_P(RealBackend, FitsConjugateNormalsOfManyDimensions) {
  for (const int dimension : {10, 30, 120}) check_conjugate_normal(GetParam(), dimension);
}

TEST_P(RealBackend, WeighsUnequalModes) {
  const Result result =
      sound_fit(GetParam(), table_of({4}), "m ~ normal(0.5, 1)\nobserve x ~ normal(m^2, 0.2)");
  const auto log_density = [](double m, double) {
    return log_normal(m, 0.5, 1) + log_normal(4, m * m, 0.2);
  };
  const Moments exact = integrate(log_density, {-3, 3}, {0, 1})[0];
  expect_posterior(result, "m", exact);

  const double upper = integrate(log_density, {0, 3}, {0, 1})[0].mean;
  const double lower = integrate(log_density, {-3, 0}, {0, 1})[0].mean;
  ASSERT_EQ(result.modes.size(), 2U);
  EXPECT_NEAR(result.modes[0].weight, (exact.mean - lower) / (upper - lower),
              5 * named(result, "m").diagnostics.mcse / (upper - lower));
}

// The moments of log(tau) are set by the neck.
TEST_P(RealBackend, ReachesDownAFunnel) {
  const Numbers x = draw_clusters({{8, 4, 11}});
  const Result result = sound_fit(GetParam(), grouped(x, 8), R"(mu ~ normal(0, 5)
tau ~ half_normal(5)
depth = log(tau)
theta[g] ~ normal(mu, tau)
observe x ~ normal(theta[g], 10))");
  const auto [mu, depth] = integrate(
      [&](double m, double log_tau) {
        const double tau = std::exp(log_tau);
        double sum = log_normal(m, 0, 5) + log_normal(tau, 0, 5) + log_tau;
        for (const double value : x) sum += log_normal(value, m, std::hypot(tau, 10));
        return sum;
      },
      {-25, 25}, {-20, 4});
  expect_posterior(result, "mu", mu);
  expect_posterior(result, "depth", depth);
}

// The predictor is far from zero, which correlates the coefficients to 1 - 5e-5.
TEST_P(RealBackend, SolvesARegressionOnAFewRowsAndWithNoSearch) {
  constexpr int rows = 2000;
  const Numbers drawn = draw_clusters({{2 * rows, 0, 1}});
  Numbers x(rows);
  Numbers y(rows);
  for (int i = 0; i < rows; ++i) {
    x[i] = 100 + drawn[i];
    y[i] = 3 + 0.5 * x[i] + 2 * drawn[rows + i];
  }
  const Result result = sound_fit(GetParam(), {"table", {Column("x", x), Column("y", y)}},
                                  "a ~ normal(0, 1e6)\nb ~ normal(0, 1e6)\n"
                                  "s ~ log_uniform(0.01, 100)\nobserve y ~ normal(a + b * x, s)");
  const auto product = [](const Numbers& a, const Numbers& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) -
           std::reduce(a.begin(), a.end()) * std::reduce(b.begin(), b.end()) / rows;
  };
  const double slope = product(x, y) / product(x, x);
  const double misfit = product(y, y) - slope * product(x, y);
  expect_posterior(result, "b", {slope, std::sqrt(misfit / (rows - 4) / product(x, x))});
  EXPECT_EQ(result.sampling.rows_summed, 4);
}

// Either the mean leaves its prior, or the noise grows to cover the distance.
TEST_P(RealBackend, WeighsBothPeaksOfAPriorThatContradictsTheRows) {
  const Numbers x = draw_clusters({{20, 9.5, 0.5}});
  const Result result = sound_fit(GetParam(), table_of(x),
                                  "m ~ normal(0, 0.9)\ns ~ log_uniform(0.01, 100)\n"
                                  "depth = log(s)\nobserve x ~ normal(m, s)");
  const auto log_density = [&](double m, double depth) {
    double sum = log_normal(m, 0, 0.9);
    for (const double value : x) sum += log_normal(value, m, std::exp(depth));
    return sum;
  };
  const Parameter& found = named(result, "m");
  const Moments exact = integrate(log_density, {-4, 11}, {-2, 4})[0];
  EXPECT_GT(exact.sd, 1.5);
  EXPECT_NEAR(found.estimate.mean, exact.mean, 5 * found.diagnostics.mcse);
}

// With the levels integrated out, a pair's sum and difference are independent normals.
TEST_P(RealBackend, FitsTheScalesOfHundredsOfGroups) {
  constexpr int groups = 300;
  Numbers x = draw_clusters({{3 * groups, 0, 1}});
  for (int g = 0; g < groups; ++g) {
    for (const int row : {g, g + groups}) x[row] = 2 * x[2 * groups + g] + 0.5 * x[row];
  }
  x.resize(2UL * groups);
  const Result result = sound_fit(GetParam(), grouped(x, groups), R"(spread ~ half_normal(5)
level[g] ~ normal(0, spread)
noise ~ half_normal(5)
observe x ~ normal(level, noise))");
  double sums = 0;
  double differences = 0;
  for (int g = 0; g < groups; ++g) {
    sums += std::pow(x[g] + x[g + groups], 2) / 2 / groups;
    differences += std::pow(x[g] - x[g + groups], 2) / 2 / groups;
  }
  const auto [spread, noise] = integrate(
      [&](double tau, double sigma) {
        return log_normal(tau, 0, 5) + log_normal(sigma, 0, 5) +
               groups * (log_normal(std::sqrt(sums), 0, std::hypot(tau, tau, sigma)) +
                         log_normal(std::sqrt(differences), 0, sigma));
      },
      {1, 3.5}, {0.3, 0.8});
  expect_posterior(result, "spread", spread);
  expect_posterior(result, "noise", noise);
  EXPECT_LT(result.log_evidence->error, 0.03);
}

// Each level has a skewness near -0.2, so a symmetric proposal would be accepted half the time at
// best.
TEST_P(RealBackend, JumpsAmongManySkewedGroups) {
  constexpr int groups = 150;
  Numbers counts(groups);
  for (int g = 0; g < groups; ++g) counts[g] = 10 + g % 30;
  const Result result = sound_fit(GetParam(), grouped(counts, groups),
                                  "a[g] ~ normal(1, 2)\nobserve x ~ poisson(exp(a[g]))");
  double log_evidence = 0;
  for (int g = 0; g < groups; ++g) {
    const auto log_density = [n = counts[g]](double a, double /*unused*/) {
      return log_normal(a, 1, 2) + n * a - std::exp(a) - std::lgamma(n + 1);
    };
    double mass = 0;
    for (int i = -100; i < 600; ++i) mass += 0.01 * std::exp(log_density(0.01 * i, 0));
    log_evidence += std::log(mass / std::sqrt(2 * std::numbers::pi));
    if (g < 30)
      expect_posterior(result, "a[" + std::to_string(g) + "]",
                       integrate(log_density, {-1, 6}, {0, 1})[0]);
  }
  EXPECT_NEAR(result.log_evidence->value.value(), log_evidence, 5 * result.log_evidence->error);
  EXPECT_GT(result.sampling.jump_acceptance, 0.7);
}

// With x near 500, mu and b trade off along a ridge that float32 cannot climb. Wide priors leave
// the slope at that of the rows about their groups' means.
TEST_P(RealBackend, ClimbsTheRidgeOfAnUncentredPredictorAmongGroups) {
  constexpr int groups = 60;
  constexpr int each = 10;
  const Numbers drawn = draw_clusters({{groups * (2 * each + 1), 0, 1}});
  Eigen::ArrayXXd x = 500 + Eigen::Map<const Eigen::ArrayXXd>(drawn.data(), groups, each);
  const Eigen::Map<const Eigen::ArrayXXd> noise(&drawn[x.size()], groups, each + 1);
  Eigen::ArrayXXd y = (0.5 * (x - 500) + 0.1 * noise.leftCols(each)).colwise() + noise.col(each);
  Table table = grouped({x.data(), x.data() + x.size()}, groups);
  table.add(Column("y", Numbers(y.data(), y.data() + y.size())));
  const Result result = sound_fit(GetParam(), table, R"(mu ~ normal(0, 1000)
tau ~ half_normal(5)
level[g] ~ normal(mu, tau)
b ~ normal(0, 1000)
observe y ~ normal(level + b * x, 0.1))");
  x.colwise() -= x.rowwise().mean().eval();
  const double sd = 0.1 / std::sqrt(x.square().sum());
  // The groups' means add a ten-thousandth to the information, and move the slope by 0.01 sd.
  expect_posterior(result, "b", {(x * y).sum() / x.square().sum(), sd});
  EXPECT_GT(result.sampling.jump_acceptance, 0.5);
}

// The rows fix mu + a[g] to 0.003, and the 40 values of a then tell of mu.
TEST_P(RealBackend, FollowsTheRidgeBetweenAnInterceptAndItsGroups) {
  constexpr int groups = 40;
  const Numbers levels = draw_clusters({{groups, 3, 1}});
  Numbers x = draw_clusters({{10 * groups, 0, 0.01}});
  Numbers means(groups);
  for (std::size_t row = 0; row < x.size(); ++row) {
    x[row] += levels[row % groups];
    means[row % groups] += x[row] / 10;
  }
  const Result result = sound_fit(GetParam(), grouped(x, groups), R"(mu ~ normal(0, 5)
tau ~ half_normal(5)
noise ~ half_normal(5)
a[g] ~ normal(0, tau)
observe x ~ normal(mu + a, noise))");
  const auto [mu, tau] = integrate(
      [&](double m, double spread) {
        double sum = log_normal(m, 0, 5) + log_normal(spread, 0, 5);
        for (const double mean : means) sum += log_normal(mean, m, spread);
        return sum;
      },
      {1, 5}, {0.3, 3});
  expect_posterior(result, "mu", mu);
  expect_posterior(result, "tau", tau);
}

// The needle takes up a millionth of the prior's range, and all but 1e-15 of the posterior.
TEST_P(RealBackend, FindsANeedleAmongOutliers) {
  const Numbers x = draw_clusters({{10, 17, 0.001}, {50, 0, 30}});
  const Result result = sound_fit(GetParam(), table_of(x), R"(centre ~ uniform(-200, 200)
log_width ~ uniform(-8, 4)
observe x ~ mixture([0.2, 0.8], normal(centre, exp(log_width)), normal(0, 30)))");
  const auto [centre, log_width] = integrate(
      [&](double m, double log_sd) {
        double sum = 0;
        for (const double value : x) {
          sum += std::log(0.2 * std::exp(log_normal(value, m, std::exp(log_sd))) +
                          0.8 * std::exp(log_normal(value, 0, 30)));
        }
        return sum;
      },
      {16.99, 17.01}, {-8, -4});
  expect_posterior(result, "centre", centre);
  expect_posterior(result, "log_width", log_width);
}

/// The priors and names of a mixture of two normals, whose weight `w` has a flat prior.
struct TwoNormals {
  Moments mu_prior{0, 5};
  double sigma_scale = 3;
  std::array<std::string, 2> mu{"mu[0]", "mu[1]"};
  std::array<std::string, 2> sigma{"sigma[0]", "sigma[1]"};
};

std::array<Moments, 2> posterior_of_cluster(const Numbers& x, const TwoNormals& model) {
  const auto n = static_cast<double>(x.size());
  double mean = x[0];
  for (const double value : x) mean += (value - x[0]) / n;
  double variance = 0;
  for (const double value : x) variance += std::pow(value - mean, 2) / n;
  const double sd = std::sqrt(variance);
  const double reach = 10 / std::sqrt(n);
  return integrate(
      [&](double mu, double sigma) {
        return log_normal(mu, model.mu_prior.mean, model.mu_prior.sd) +
               log_normal(sigma, 0, model.sigma_scale) +
               n * (log_normal(mean, mu, sigma) - variance / (2 * sigma * sigma));
      },
      {mean - reach * sd, mean + reach * sd}, {sd * std::exp(-reach), sd * std::exp(reach)});
}

/// Clusters so far apart that no row is in doubt have independent posteriors. `x` holds the lower
/// cluster's rows first.
void expect_two_clusters(const Result& result, const Numbers& x, int lower_rows,
                         const TwoNormals& model = {}) {
  const std::array<Numbers, 2> clusters{Numbers(x.begin(), x.begin() + lower_rows),
                                        Numbers(x.begin() + lower_rows, x.end())};
  ASSERT_EQ(result.components.size(), 2U);
  for (int k = 0; k < 2; ++k) {
    const auto [mu, sigma] = posterior_of_cluster(clusters[k], model);
    expect_posterior(result, model.mu[k], mu);
    expect_posterior(result, model.sigma[k], sigma);
    EXPECT_EQ(result.components[k].rows, clusters[k].size());
  }
  const auto n = static_cast<double>(x.size());
  const double w = (n - lower_rows + 1) / (n + 2);
  expect_posterior(result, "w", {w, std::sqrt(w * (1 - w) / (n + 3))});
  EXPECT_TRUE(result.relabelled);
  EXPECT_TRUE(result.modes.empty());
  for (int row = 0; row < std::ssize(x); ++row) {
    ASSERT_NEAR(result.rows.probabilities[2 * row + 1], row < lower_rows ? 0 : 1, 1e-4) << row;
  }
}

TEST_P(EveryBackend, FitsAMixture) {
  const Numbers x = draw_clusters({{30, -4, 0.5}, {20, 5, 0.3}});
  expect_two_clusters(sound_fit(GetParam(), table_of(x), two_normals()), x, 30);
}

TEST_P(RealBackend, FitsNarrowClustersOfJulianDates) {
  const Numbers x = draw_clusters({{300, 2'459'000.12, 0.001}, {200, 2'459'000.15, 0.001}});
  const std::string model = two_normals("[2459000, 2459000], 1", "0.1");
  expect_two_clusters(sound_fit(GetParam(), table_of(x), model), x, 300, {{2'459'000, 1}, 0.1});
}

// The priors are too vague to affect the result, but they favour the other order.
TEST_P(RealBackend, RelabelsParametersThatAreNamedSeparately) {
  const Numbers x = draw_clusters({{30, -4, 0.5}, {20, 5, 0.3}});
  const Result result = sound_fit(GetParam(), table_of(x), R"(w ~ uniform(0, 1)
left ~ normal(50, 100)
right ~ normal(-50, 100)
narrow ~ half_normal(3)
broad ~ half_normal(3)
gap = right - left
observe x ~ mixture([1 - w, w], normal(left, broad), normal(right, narrow)))");
  expect_two_clusters(result, x, 30, {{0, 100}, 3, {"left", "right"}, {"broad", "narrow"}});
  EXPECT_GT(named(result, "gap").estimate.quantiles[0], 8);
}

TEST_P(RealBackend, RelabelsClustersThatShareTheirMean) {
  const Result result =
      sound_fit(GetParam(), table_of(draw_clusters({{200, 0, 0.1}, {200, 0, 3}})), two_normals());
  const Estimate first = named(result, "sigma[0]").estimate;
  const Estimate second = named(result, "sigma[1]").estimate;
  EXPECT_LT(std::min(first.quantiles[4], second.quantiles[4]), 0.3);
  EXPECT_GT(std::max(first.quantiles[0], second.quantiles[0]), 1);
}

TEST_P(RealBackend, FindsARareComponentInALongTable) {
  const Numbers x = draw_clusters({{30'000, -3, 0.5}, {20, 9, 0.2}});
  expect_two_clusters(sound_fit(GetParam(), table_of(x), two_normals()), x, 30'000);
}

TEST_P(RealBackend, IsNotDrawnToTiesInRoundedData) {
  Numbers x = draw_clusters({{300, -4, 0.5}, {200, 5, 0.3}});
  for (double& value : x) value = std::round(4 * value) / 4;
  expect_two_clusters(sound_fit(GetParam(), table_of(x), two_normals()), x, 300);
}

TEST_P(RealBackend, NamesACollapseOntoTies) {
  Numbers x = draw_clusters({{40, 0, 1}});
  x.insert(x.end(), 30, 7.5);
  const Result result = fit_with(GetParam(), table_of(x), two_normals());
  EXPECT_FALSE(result.converged);
  EXPECT_THAT(
      result.warnings,
      testing::Contains(testing::HasSubstr("collapsed onto the value 7.5, which 30 rows share")));
}

// Where components overlap, nothing is known in closed form.
TEST_P(EveryBackend, AgreesWithTheCpuOnOverlappingComponents) {
  const Table table = table_of(draw_clusters({{25, -1, 1}, {15, 2, 1}}));
  const std::string model = two_unit_normals("2, 3", "[-0.5, 0.5], 2");
  const Result found = sound_fit(GetParam(), table, model);
  Options other_seed;
  other_seed.seed = 2;
  const Result expected = fit_with(Backend::cpu, table, model, other_seed);
  for (const Parameter& parameter : expected.parameters) {
    const Parameter& own = named(found, parameter.name);
    EXPECT_NEAR(own.estimate.mean, parameter.estimate.mean,
                5 * std::hypot(own.diagnostics.mcse, parameter.diagnostics.mcse));
  }
  // A probability has an sd of at most 1/2, and each is the mean of at least 1,000 effective draws.
  EXPECT_THAT(found.rows.probabilities,
              testing::Pointwise(testing::FloatNear(5 * 0.5F * std::sqrt(2.0F / 1000)),
                                 expected.rows.probabilities));
}

}  // namespace
}  // namespace kilochain::test
