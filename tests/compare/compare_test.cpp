// Odds, Jacobians, shared rows and sequences against exact answers, and every refusal.
#include "kilochain/compare.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "tests/compare/conjugate.hpp"

namespace kilochain {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Models = std::vector<ModelText>;

const Conjugate narrow{0, 1, 1};
const Conjugate wide{0, 1, 1.5};

void expect_near(const Uncertain& found, double exact) {
  EXPECT_NEAR(found.value, exact, 5 * found.error);
  EXPECT_LT(found.error, 0.02);
}

CompareOptions sequential() { return {.fit = {}, .sequential = true}; }

TEST(Compare, RanksModelsByTheirEvidences) {
  const std::vector<double> x = normal_sample(30, 0, 1);
  const Conjugate far{50, 1, 1};
  const Comparison found =
      compare(Table("t", {Column("x", x)}),
              Models{far.text("a/far.model"), wide.text("a/m.model"), narrow.text("b/m.model")});
  const double log_odds = narrow.log_evidence(x) - wide.log_evidence(x);
  ASSERT_TRUE(found.resolved);
  ASSERT_GT(log_odds, 0.5);
  EXPECT_EQ(found.models[found.leader].name, "b/m");
  EXPECT_EQ(found.models[found.runner_up].name, "a/m");
  EXPECT_EQ(found.models[0].name, "far");
  expect_near(found.log_odds, log_odds);
  EXPECT_NEAR(found.models[2].probability, 1 / (1 + std::exp(-found.log_odds.value)), 1e-12);
}

TEST(Compare, UsesKassAndRafterysScale) {
  EXPECT_EQ(strength_of_evidence(0.99), "not worth more than a bare mention");
  EXPECT_EQ(strength_of_evidence(1.01), "positive");
  EXPECT_EQ(strength_of_evidence(3.01), "strong");
  EXPECT_EQ(strength_of_evidence(5.01), "very strong");
}

// The three are one model of x, so every figure must agree at every step.
TEST(Compare, AddsTheJacobianOfEachTransform) {
  const std::vector<double> logs = normal_sample(8, 0.5, 1);
  std::vector<double> x;
  for (const double y : logs) x.push_back(std::exp(y));
  const double decade = std::numbers::log10e;
  const Conjugate in_decades{std::log10(11.209), decade, decade};
  CompareOptions options = sequential();
  options.fit.loo = true;
  const Comparison found =
      compare(Table("t", {Column("x", x)}),
              Models{narrow.text("ln", "log(x)"), in_decades.text("lg", "log10(11.209 * x)"),
                     narrow.text("falling", "log(1 / x)")},
              options);
  const auto jacobian = [](std::span<const double> y) {
    return -std::accumulate(y.begin(), y.end(), 0.0);
  };
  for (std::size_t i = 0; i < found.models.size(); ++i) {
    EXPECT_NEAR(found.models[i].criteria.aic,
                2 - 2 * (narrow.max_log_likelihood(logs) + jacobian(logs)), 2e-3);
    // Each elpd has a Monte Carlo error of about sqrt(1 / ESS) for a parameter.
    EXPECT_NEAR(found.models[i].elpd_difference.value, 0, 5 * std::sqrt(2 / options.fit.ess));
    for (const SequentialStep& step : found.sequence) {
      const auto first = std::span(logs).first(step.rows);
      expect_near(step.log_evidences[i], narrow.log_evidence(first) + jacobian(first));
    }
  }
  EXPECT_EQ(found.sequence.size(), x.size());
}

TEST(Compare, FitsAllOnTheRowsThatAllCanUse) {
  const Table table("t", {Column("x", std::vector{0.5, 9.0, -0.2, 1.1}),
                          Column("g", std::vector{0.0, std::nan(""), 0.0, 0.0})});
  const Comparison found = compare(table, Models{wide.text("plain"), grouped_model});
  const std::vector shared{0.5, -0.2, 1.1};
  expect_near(found.models[0].log_evidence, wide.log_evidence(shared));
  expect_near(found.models[1].log_evidence, narrow.log_evidence(shared));
  EXPECT_EQ(found.models[0].fit.rows.used, found.models[1].fit.rows.used);
  EXPECT_THAT(found.warnings, Contains(HasSubstr("plain could use 4 rows")));
}

TEST(Compare, KeepsStatisticsAndGroupsFixedAlongASequence) {
  const std::vector x{1.0, 2.0, 6.0, 4.0, 2.0};
  const Table table("t", {Column("x", x), Column("g", std::vector{1.0, 1.0, 5.0, 5.0, 5.0})});
  const ModelText scaled{"scaled", "mu ~ normal(mean(x), sd(x))\nobserve x ~ normal(mu, 1)"};
  for (const SequentialStep& step :
       compare(table, Models{scaled, grouped_model}, sequential()).sequence) {
    const auto first = std::span(x).first(step.rows);
    const std::size_t split = std::min<std::size_t>(step.rows, 2);
    expect_near(step.log_evidences[0], Conjugate{3, 2}.log_evidence(first));
    expect_near(step.log_evidences[1], Conjugate{1}.log_evidence(first.first(split)) +
                                           Conjugate{5}.log_evidence(first.subspan(split)));
  }
}

TEST(Compare, ThinsTheSequenceOfALongTable) {
  const std::vector<double> x = normal_sample(500, 0, 1);
  const Comparison found = compare(Table("t", {Column("x", x)}),
                                   Models{wide.text("wide"), narrow.text("narrow")}, sequential());
  EXPECT_LT(found.sequence.size(), 50);
  EXPECT_EQ(found.sequence.back().rows, x.size());
  for (const SequentialStep& step : found.sequence) {
    const auto first = std::span(x).first(step.rows);
    expect_near(step.log_odds, narrow.log_evidence(first) - wide.log_evidence(first));
  }
}

const Table counts("t", {Column("x", std::vector{1.0, 2.0, 7.0}),
                         Column("y", std::vector{3.0, 1.0, 2.0}),
                         Column("early", std::vector{1.0, std::nan(""), std::nan("")}),
                         Column("late", std::vector{std::nan(""), 1.0, 1.0})});

TEST(Compare, NeedsNoJacobianForTheSameValues) {
  const Comparison found =
      compare(counts, Models{narrow.text("m", "abs(x - y)"), narrow.text("m", "abs(y - x)")});
  EXPECT_EQ(found.models[1].log_jacobian, 0);
  EXPECT_EQ(found.models[1].name, "m#2");
  EXPECT_THAT(found.warnings, Contains(HasSubstr("either may be ahead")));
}

TEST(Compare, RefusesModelsOfDifferentData) {
  const auto refuses = [](const std::string& first, const std::string& second, const char* why) {
    const Models models{{"a", "mu ~ exponential(1)\nobserve " + first},
                        {"b", "mu ~ exponential(1)\nobserve " + second}};
    EXPECT_THAT([&] { compare(counts, models); }, ThrowsMessage<InputError>(HasSubstr(why)))
        << second;
  };
  const std::string plain = "x ~ normal(mu, 1)";
  refuses(plain, "y ~ normal(mu, 1)", "a observes 'x', but b observes 'y'");
  refuses(plain, "[y, x] ~ normal(mu, 1)", "b observes 'x' and 'y'");
  refuses(plain, plain + "\nobserve 2 ~ normal(mu, 1)", "the single value 2");
  refuses(plain, "x / y ~ normal(mu, 1)", "a function of 'x', 'y'");
  refuses("x * y ~ normal(mu, 1)", "x / y ~ normal(mu, 1)", "several columns");
  refuses("[x, x] ~ normal(mu, 1)", "[x, 2 * x] ~ normal(mu, 1)", "more than once");
  refuses(plain, "x ~ poisson(mu)", "is discrete");
  refuses(plain, "x ~ mixture([0.5, 0.5], poisson(mu), normal(mu, 1))", "mixes discrete");
  refuses(plain, "0 ~ normal(x - mu, 1)", "a constant in every row");
  refuses(plain, "(x - 3)^2 ~ normal(mu, 1)", "not a one-to-one");
  refuses(plain, "min(x, 5) ~ normal(mu, 1)", "not a one-to-one");
  refuses(plain, "x + 2 * sin(x) ~ normal(mu, 1)", "not a one-to-one");  // turns between the rows
  refuses("x ~ poisson(mu)", "x > 1 ~ poisson(mu)", "not a one-to-one");
  refuses(plain, plain + " weight 2", "the rows' weights differ");
  refuses(plain + " weight x", plain + " weight y", "the rows' weights differ");
  refuses(plain, "x ~ censor(normal(mu, 1), x > 2)", "differ in which rows are limits");
  refuses("x ~ censor(normal(mu, 1), x > 1)", "x ~ censor(normal(mu, 1), x > 5)",
          "differ in which rows are limits");
  refuses("x ~ normal(mu, early)", "x ~ normal(mu, late)", "no row that every model can use");
}

}  // namespace
}  // namespace kilochain
