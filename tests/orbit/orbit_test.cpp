// Kepler's equation, orbits and angles.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "kernels/kepler.hpp"
#include "tests/support/compiled.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

using std::numbers::pi;

double bisected_anomaly(double mean, double e) {
  long double low = -pi;
  long double high = pi;
  for (int i = 0; i < 64; ++i) {
    const long double middle = (low + high) / 2;
    (middle - e * std::sin(middle) < mean ? low : high) = middle;
  }
  return static_cast<double>(low);
}

struct Planet {
  double period, t_peri, e, omega, k;

  double velocity(double t) const {
    const double anomaly = bisected_anomaly(2 * pi * std::remainder((t - t_peri) / period, 1), e);
    const double f = 2 * std::atan(std::sqrt((1 + e) / (1 - e)) * std::tan(anomaly / 2));
    return k * (std::cos(f + omega) + e * std::cos(omega));
  }
};

Table velocities_of(const std::vector<Planet>& planets, int rows, double error) {
  std::mt19937_64 random(rows);  // NOLINT(cert-msc51-cpp)
  Numbers t;
  Numbers v;
  for (int row = 0; row < rows; ++row) {
    t.push_back(2'455'000 + std::uniform_real_distribution(0.0, 1500.0)(random));
    v.push_back(std::normal_distribution(0.0, error)(random));
    for (const Planet& planet : planets) v.back() += planet.velocity(t.back());
  }
  return {"table", {Column("t", t), Column("v", v), Column("error", Numbers(rows, error))}};
}

/// The phase is that of a date far from the data, and the priors do not tell the orbits apart.
const std::string two_orbits = R"(period[2] ~ log_uniform(3, 1000)
k[2] ~ uniform(0, 200)
e[2] ~ beta(0.9, 1.5)
omega[2] ~ angle()
m[2] ~ angle()
observe v ~ normal(sum(kepler_rv(t, period, 2450000 - m * period / (2 * pi), e, omega, k)), error))";

const Parameter& named(const Result& result, const std::string& name) {
  const auto found = std::ranges::find(result.parameters, name, &Parameter::name);
  return result.parameters.at(found - result.parameters.begin());
}

void expect_holds_truth(const Result& result, const std::string& name, double truth) {
  const Estimate& estimate = named(result, name).estimate;
  EXPECT_NEAR(estimate.mean, truth, 5 * estimate.sd) << name;
}

TEST(Kepler, SolvesTheEquationUpToAnEccentricityOf99) {
  for (const double e : {0.0, 0.01, 0.3, 0.7, 0.9, 0.97, 0.99}) {
    for (int step = -400; step < 400; ++step) {
      // Cubed, to crowd the periastron. Floats, so that both precisions get the same problem.
      const auto turns = static_cast<float>(0.4999 * std::pow(step / 400.0, 3));
      const double exact = bisected_anomaly(2 * pi * turns, static_cast<float>(e));
      EXPECT_NEAR(kernels::eccentric_anomaly<double>(turns, static_cast<float>(e)), exact, 1e-14);
      EXPECT_NEAR(kernels::eccentric_anomaly<float>(turns, static_cast<float>(e)), exact, 3e-6);
    }
  }
}

TEST(Kepler, GivesTheVelocityOfItsDefinition) {
  const Interpreted model(R"(e ~ uniform(0, 0.99)
omega ~ angle()
then = kepler_rv(2455012.5, 7.3, 2450001.25, e, omega, 12)
observe x ~ normal(e, 1))",
                          table_of({0}));
  const std::vector<Point> points = model.prior_draws(200);
  const auto e = model.values("e", points);
  const auto omega = model.values("omega", points);
  const auto found = model.values("then", points);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Planet planet{7.3, 2450001.25, e[i][0], omega[i][0], 12};
    EXPECT_NEAR(found[i][0], planet.velocity(2455012.5), 1e-9);
  }
}

TEST(Kepler, HasTheGradientOfItsDifferences) {
  const Interpreted model(R"(period[2] ~ log_uniform(3, 9)
k[2] ~ half_normal(2)
e[2] ~ uniform(0, 0.8)
omega[2] ~ angle()
phase[2] ~ uniform(0, 1)
tilt ~ angle()
observe y ~ normal(sin(tilt) + sum(kepler_rv(9 * x, period, phase * period, e, omega, k)), 1))",
                          example_table());
  for (const Point& point : model.prior_draws(8))
    expect_gradients_match_differences(model.at(stencil(point)));
}

TEST_P(EveryBackend, ComputesOrbitsAsTheInterpreterDoes) {
  const Interpreted model(two_orbits, velocities_of({}, 21, 50));
  const Compiled compiled(GetParam(), model);
  const std::vector<Point> points = model.prior_draws(32);
  const std::vector<Density> expected = model.at(points);
  const std::vector<Density> doubles = compiled.at(points);
  const std::vector<Density> singles = compiled.at(points, RowType::float32);
  for (std::size_t i = 0; i < points.size(); ++i) {
    expect_near(doubles[i], expected[i], 1e-5);
    // Up to 250 turns in float32 fix a phase to 1e-4, which a sharp periastron magnifies.
    EXPECT_NEAR(singles[i].log_likelihood / expected[i].log_likelihood, 1, 1e-2);
  }
}

// With errors so large that the data say nothing, the posterior is the prior and Z is known.
TEST(Orbits, KeepTheirPriorsInPolarCoordinates) {
  const Table table = velocities_of({}, 10, 1e9);
  const Result result = fit_with(Backend::cpu, table, two_orbits);
  ASSERT_TRUE(result.converged) << testing::PrintToString(result.warnings);
  double log_evidence = -10 * std::log(1e9 * std::sqrt(2 * pi));
  for (const double v : table.columns()[1].numbers()) log_evidence -= v * v / 2e18;
  const LogEvidence evidence = result.log_evidence.value_or(LogEvidence{});
  EXPECT_NEAR(evidence.value.value_or(0), log_evidence, 5 * evidence.error);
  for (const auto& [name, mean] : {std::pair{"e[0]", 0.9 / 2.4}, std::pair{"k[1]", 100.0}}) {
    const Parameter& parameter = named(result, name);
    EXPECT_NEAR(parameter.estimate.mean, mean, 5 * parameter.diagnostics.mcse) << name;
  }
}

TEST(Orbits, AreFoundWithNoGuessAndOrderedByPeriod) {
  const Planet inner{5.37, 2'455'001, 0.05, 1, 9};
  const Planet outer{111.4, 2'455'040, 0.9, -2, 80};
  Options options;
  options.predict.figures = true;
  const Result result =
      fit_with(Backend::cpu, velocities_of({outer, inner}, 120, 2), two_orbits, options);
  ASSERT_TRUE(result.converged) << testing::PrintToString(result.warnings);
  EXPECT_TRUE(result.relabelled);
  for (const auto& [index, planet] : {std::pair{"[0]", inner}, std::pair{"[1]", outer}}) {
    expect_holds_truth(result, std::string("period") + index, planet.period);
    expect_holds_truth(result, std::string("k") + index, planet.k);
    expect_holds_truth(result, std::string("e") + index, planet.e);
  }
  EXPECT_LT(named(result, "period[0]").estimate.sd, 0.01);

  ASSERT_EQ(result.predictions.orbits.size(), 2);
  // At conjunction the velocity is k e cos(omega), and falling.
  const FoldedOrbit& folded = result.predictions.orbits[0];
  const std::size_t quarter = folded.curve_phase.size() / 4;
  EXPECT_NEAR(folded.curve[2][quarter], inner.k, 2);
  EXPECT_NEAR(folded.curve[2][3 * quarter], -inner.k, 2);
  const Periodogram left = result.predictions.residual_periodogram.value_or(Periodogram{});
  // Noise passes this once in 100 e^5 times.
  EXPECT_THAT(left.gain, testing::AllOf(testing::Not(testing::IsEmpty()),
                                        testing::Each(testing::Lt(left.false_alarm_gain + 5))));
}

// This is a von Mises posterior of concentration 100: Z = e^-100 I0(100) / (0.02 pi).
/// Few of the velocities fall in its brief passage of periastron.
TEST(Orbits, OfGreatEccentricityAreRightOrNotVouchedFor) {
  const Planet eccentric{111.4, 2'455'040, 0.9, -2, 80};
  const Result result = fit_with(
      Backend::cpu, velocities_of({eccentric, {5.37, 2'455'001, 0.05, 1, 9}}, 60, 2), two_orbits);
  if (!result.converged) {
    EXPECT_THAT(result.warnings, testing::Not(testing::IsEmpty()));
    return;
  }
  expect_holds_truth(result, "period[1]", eccentric.period);
  expect_holds_truth(result, "e[1]", eccentric.e);
  expect_holds_truth(result, "k[1]", eccentric.k);
}

TEST(Angle, HasOneNarrowIntervalWhereverItPoints) {
  for (const double truth : {0.0, pi, -2.0}) {
    const Table table(
        "table", {Column("c", Numbers{std::cos(truth)}), Column("s", Numbers{std::sin(truth)})});
    const Result result = fit_with(Backend::cpu, table,
                                   "a ~ angle()\nobserve [c, s] ~ normal([cos(a), sin(a)], 0.1)");
    ASSERT_TRUE(result.converged);
    const Parameter& a = named(result, "a");
    EXPECT_NEAR(std::remainder(a.estimate.mean - truth, 2 * pi), 0, 5 * a.diagnostics.mcse);
    EXPECT_NEAR(a.estimate.sd, 0.10025, 5 * 0.1 / std::sqrt(a.diagnostics.ess_tail));
    EXPECT_LT(a.estimate.quantiles[4] - a.estimate.quantiles[0], 0.5);
    const LogEvidence evidence = result.log_evidence.value_or(LogEvidence{});
    EXPECT_NEAR(evidence.value.value_or(9),
                std::log(std::cyl_bessel_i(0, 100.0) / (0.02 * pi)) - 100, 5 * evidence.error);
  }
}

TEST(Angle, IsDrawnEvenlyRoundTheCircle) {
  const Interpreted model("a ~ angle()\nobserve x ~ normal(cos(a), 1)", table_of({0}));
  constexpr int count = 8000;
  std::array<int, 4> quarters{};
  for (const Numbers& a : model.values("a", model.prior_draws(count)))
    ++quarters.at(static_cast<std::size_t>((a[0] + pi) / (pi / 2)));
  for (const int found : quarters) EXPECT_NEAR(found, count / 4.0, 5 * std::sqrt(count * 3.0 / 16));
}

}  // namespace
}  // namespace kilochain::test
