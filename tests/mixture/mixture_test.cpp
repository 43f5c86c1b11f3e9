// Rounding, the choice of a count, landmarks and the command, on generated data.
#include "kilochain/mixture.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "host/column/rounding.hpp"
#include "host/mixture/choice.hpp"
#include "tests/cli/program.hpp"

namespace kilochain {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using Numbers = std::vector<double>;

struct Group {
  int rows;
  double mean;
  double sd;
};

Numbers rounded_sample(const std::vector<Group>& groups, double step) {
  std::mt19937_64 random(1);
  Numbers values;
  for (const auto [rows, mean, sd] : groups) {
    std::normal_distribution<double> normal(mean, sd);
    for (int i = 0; i < rows; ++i) values.push_back(step * std::round(normal(random) / step));
  }
  return values;
}

Numbers two_groups() { return rounded_sample({{300, 10, 1}, {200, 15, 1.5}}, 0.1); }

Numbers converted(Numbers values, double factor, double shift) {
  for (double& value : values) value = value * factor + shift;
  return values;
}

Table table_of(Numbers values) { return {"t", {Column("x", std::move(values))}}; }

Rounding rounding_of(Numbers values, bool on_log_scale = false) {
  std::ranges::sort(values);
  return find_rounding(ties_of(values), on_log_scale);
}

TEST(Rounding, FollowsUnitsAndOrigin) {
  EXPECT_NEAR(rounding_of(two_groups()).step, 0.1, 1e-12);
  EXPECT_NEAR(rounding_of(converted(two_groups(), -11.209, 0)).step, 1.1209, 1e-12);
  EXPECT_NEAR(rounding_of(converted(two_groups(), 1, 2459000)).step, 0.1, 1e-9);
  EXPECT_NEAR(rounding_of({0.1 + 0.2, 0.3, 0.4}).step, 0.1, 1e-12);
}

TEST(Rounding, FindsTheCoarserOfTwoGrids) {
  Numbers values = rounded_sample({{1500, 10, 1}}, 0.1);
  for (const double fine : rounded_sample({{500, 10, 1}}, 0.01)) values.push_back(fine);
  values.push_back(10.00001);
  EXPECT_NEAR(rounding_of(values).step, 0.1, 1e-12);
  EXPECT_NEAR(rounding_of(values, true).relative, 0.01, 0.002);
}

TEST(Rounding, DoesNotTakeNarrowGroupsOrChanceForAGrid) {
  EXPECT_EQ(rounding_of(rounded_sample({{200, 0, 0.3}, {200, 50, 0.3}, {200, 100, 0.3}}, 1)).step,
            1);
  EXPECT_EQ(rounding_of(rounded_sample({{200000, 0, 20000}}, 1)).step, 1);
}

/// For counts from 1. NaN stands for a fit that did not converge.
MixtureChoice choice_among(const Numbers& log_evidences) {
  std::vector<MixtureFit> fits;
  for (const double value : log_evidences) {
    MixtureFit& fit = fits.emplace_back();
    fit.components = static_cast<int>(fits.size());
    fit.result.converged = !std::isnan(value);
    fit.result.log_evidence = {fit.result.converged ? std::optional(value) : std::nullopt, 0.01,
                               ""};
  }
  return choose(std::move(fits));
}

TEST(Choice, WeighsByEvidenceAndSaysWhenTheEdgeWins) {
  const MixtureChoice inside = choice_among({-5000, -1000, -1000 - std::log(4.0)});
  EXPECT_EQ(inside.best, 1);
  EXPECT_NEAR(*inside.fits[1].probability, 0.8, 1e-12);
  EXPECT_THAT(inside.warnings, IsEmpty());
  EXPECT_THAT(choice_among({-9, -1}).warnings, Contains(HasSubstr("largest count tried, 2")));
  EXPECT_THAT(choice_among({-1, -1.5}).warnings, Contains(HasSubstr("1.6 to 1")));
}

TEST(Choice, IsTrustedUnlessAnUnresolvedCountCouldWin) {
  EXPECT_TRUE(choice_among({-9, 0, -3, NAN}).trustworthy);
  EXPECT_TRUE(choice_among({NAN, -9, 0, -1}).trustworthy);
  EXPECT_FALSE(choice_among({-9, 0, -1, NAN}).trustworthy);
  EXPECT_FALSE(choice_among({-9, NAN, 0, -5}).trustworthy);
  EXPECT_FALSE(choice_among({NAN, NAN}).trustworthy);
  EXPECT_FALSE(choice_among({NAN}).trustworthy);
}

void expect_near(const Estimate& found, double expected, double sds) {
  EXPECT_NEAR(found.mean, expected, sds * found.sd);
}

/// Landmarks come from at least 192 draws, so two means differ by sqrt(2 / 192) sds.
const double five_errors = 5 * std::sqrt(2.0 / 192);

TEST(Mixture, ReachesTheSameConclusionsInAnyUnits) {
  const MixtureRequest request{.columns = {"x"}, .fewest = 1, .most = 2};
  const MixtureChoice plain = mixture(table_of(two_groups()), request);
  ASSERT_TRUE(plain.trustworthy);
  ASSERT_EQ(plain.best, 1);
  const Divisions& expected = *plain.fits[1].result.divisions;
  for (const auto& [factor, shift] : {std::pair{11.209, 0.0}, {0.001, 2459000.0}, {-1e12, 0.0}}) {
    const MixtureChoice moved = mixture(table_of(converted(two_groups(), factor, shift)), request);
    ASSERT_TRUE(moved.trustworthy);
    for (const int i : {0, 1}) {
      const LogEvidence& a = *plain.fits[i].result.log_evidence;
      const LogEvidence& b = *moved.fits[i].result.log_evidence;
      EXPECT_NEAR(*b.value + 500 * std::log(std::abs(factor)), *a.value,
                  5 * std::hypot(a.error, b.error));
    }
    const Divisions& found = *moved.fits[1].result.divisions;
    expect_near(found.boundaries.at(0).position,
                expected.boundaries.at(0).position.mean * factor + shift, five_errors);
    expect_near(found.density_minima.at(0).position,
                expected.density_minima.at(0).position.mean * factor + shift, five_errors);
  }
}

TEST(Mixture, LetsNoComponentCollapseOnAHeap) {
  const Numbers values = rounded_sample({{300, 10, 2}, {100, 11, 1e-9}}, 0.1);
  const MixtureChoice choice = mixture(table_of(values), {.columns = {"x"}});
  EXPECT_TRUE(choice.trustworthy);
  EXPECT_THAT(choice.warnings, Contains(HasSubstr("no wider than the rounding")));
  const Result& result = choice.fits[0].result;
  for (const Component& component : result.components) {
    EXPECT_GE(component.arguments[1].estimate.quantiles.front(), 0.05);
  }
  // The broad component is the likelier one on both sides of the narrow one.
  const std::vector<Boundary>& boundaries = result.divisions->boundaries;
  ASSERT_EQ(boundaries.size(), 2);
  EXPECT_EQ(boundaries[0].below, boundaries[1].above);
  EXPECT_LT(boundaries[0].position.mean, 11);
  EXPECT_GT(boundaries[1].position.mean, 11);
}

TEST(Mixture, NamesWhatIsWrongWithTheInput) {
  const auto refuses = [](Table table, MixtureRequest request, const char* message) {
    EXPECT_THAT([&] { mixture(table, request); }, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  refuses(table_of({1, 2}), {.columns = {"radius"}}, "no column 'radius'");
  refuses(table_of({1, NAN, 1}), {.columns = {"x"}}, "two different values");
  refuses(table_of({1, 0}), {.columns = {"x"}, .log = true}, "row 1");
  refuses(table_of({1, 2}), {.columns = {"x"}, .most = 21}, "from 1 to 20");
  refuses(table_of({1, 2}), {.columns = {"x"}, .fewest = 3}, "write 2..3");
  refuses({"t", {Column("x", std::vector<std::string>{"1", "2", "two"})}}, {.columns = {"x"}},
          "'two'");
}

// With unit normals at -2 and 2, the boundary is at log(w / (1 - w)) / 4 in the observed
// expression, and the density's minimum solves x = 2 tanh(2 (x - boundary)).
TEST(Landmarks, MatchExactOnesThroughADecreasingTransform) {
  Numbers values = rounded_sample({{70, -2, 1}, {30, 2, 1}}, 0.001);
  for (double& value : values) value = std::pow(10, -value);
  const Result result = fit(table_of(values), {"m", R"(w ~ beta(1, 1)
      boundary = 10^(-logit(w) / 4)
      observe -log10(x) ~ mixture([w, 1 - w], normal([-2, 2], 1)))"});
  ASSERT_EQ(result.divisions->boundaries.size(), 1);
  const Boundary& boundary = result.divisions->boundaries[0];
  const Estimate& exact = result.parameters[1].estimate;
  expect_near(boundary.position, exact.mean, five_errors);
  EXPECT_NEAR(boundary.position.sd / exact.sd, 1, five_errors / 2);
  EXPECT_EQ(boundary.below, 1);
  EXPECT_EQ(boundary.probability, 1);

  double dip = 0;
  for (int i = 0; i < 50; ++i) dip = std::atanh(dip / 2) / 2 - std::log10(exact.quantiles[2]);
  ASSERT_EQ(result.divisions->density_minima.size(), 1);
  const Estimate& found = result.divisions->density_minima[0].position;
  EXPECT_NEAR(found.quantiles[2], std::pow(10, -dip), five_errors * found.sd);
}

TEST(Landmarks, IncludeTheValleyBeforeALoneOutlier) {
  const Table table = table_of(rounded_sample({{200, 0, 1}, {1, 100, 1}}, 0.001));
  const Divisions found = *mixture(table, {.columns = {"x"}}).fits[0].result.divisions;
  ASSERT_EQ(found.density_minima.size(), 1);
  EXPECT_GT(found.density_minima[0].probability, 0.9);
}

TEST(Landmarks, AreLeftOutWhereTheExpressionHasNoInverse) {
  const Table table = table_of(rounded_sample({{50, -1, 1}, {50, 5, 1}}, 0.001));
  const ModelText model{"m", R"(w ~ beta(1, 1)
      observe abs(x) ~ mixture([w, 1 - w], normal([1, 5], 1)))"};
  EXPECT_FALSE(fit(table, model).divisions);
}

TEST(Command, ShowsAModelThatFitGivesTheSameNumbersFor) {
  const Scratch scratch;
  std::string csv = "mu,a `b` # (c\n1,\n";
  for (const double value : two_groups()) csv += "1," + std::to_string(value) + '\n';
  scratch.write("t.csv", csv);
  const Outcome outcome = run_script(scratch, R"(
      groups() { "$KILOCHAIN" mixture t.csv --column 'A `b` # (c' "$@"; }
      groups --show-model >m.model && "$KILOCHAIN" fit t.csv m.model --json >fit.json &&
      groups --components 1..2 --out out)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  for (const char* part : {"boundary 0 | 1", "density minimum", "favours 2 components"}) {
    EXPECT_THAT(outcome.out, HasSubstr(part));
  }
  auto chosen = nlohmann::json::parse(scratch.read("out/summary.json"));
  auto fitted = nlohmann::json::parse(scratch.read("fit.json"));
  EXPECT_EQ(chosen["best"], 2);
  EXPECT_EQ(fitted["rows"]["skipped"], 1);
  EXPECT_EQ(fitted["boundaries"][0]["above"], 1);
  fitted["seconds"] = chosen["fits"]["2"]["seconds"];
  EXPECT_EQ(fitted, chosen["fits"]["2"]);
  EXPECT_THAT(scratch.read("out/rows.csv"), testing::StartsWith("row,p0,p1,component\n1,"));
  EXPECT_EQ(run_script(scratch, "$KILOCHAIN mixture t.csv --column mu --components 1-6").status, 2);
}

}  // namespace
}  // namespace kilochain
