// What the survey features do with blanks, weights and mistakes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/examples.hpp"
#include "tests/survey/rows.hpp"

namespace kilochain::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

const double blank = std::nan("");

TEST(Limits, NeedNoErrorCellAndIgnoreOne) {
  const Table table =
      table_from({"x", "e", "flag"}, {{2, blank, 1}, {2, 5, 1}, {2, blank, 0}, {2, 1, 0}});
  for (const std::string form :
       {"censor(measured(lognormal(one, 1), e), flag)",
        "measured(censor(lognormal(one, 1), flag), e)",
        "mixture([0.4, 0.6], censor(measured(lognormal([one, one], 1), e), flag))"}) {
    const Interpreted model(with_one + "observe x ~ " + form, table);
    EXPECT_THAT(model.used_rows(), testing::ElementsAre(0, 1, 3));
    const double expected = std::log(std::erfc((1 - std::log(2)) / std::sqrt(2)) / 2);
    EXPECT_NEAR(row_likelihoods(model)[0], expected, 1e-12);
    EXPECT_NEAR(row_likelihoods(model)[1], expected, 1e-12);
  }
}

TEST(Truncation, LeavesRowsWithInfiniteBoundsAsTheyAre) {
  const double inf = std::numeric_limits<double>::infinity();
  const Table table =
      table_from({"x", "low", "high"}, {{2, -inf, inf}, {2, 1, inf}, {2, -inf, 3}, {2, 1, 3}});
  for (const std::string d :
       {"normal(one, 2)", "gamma(2, one)", "measured(lognormal(one, 1), 0.2)"}) {
    const Interpreted model(with_one + "observe x ~ truncate(" + d + ", low, high)", table);
    const Numbers expected{row_likelihoods(d, table)[0],
                           row_likelihoods("truncate(" + d + ", 1, inf)", table)[0],
                           row_likelihoods("truncate(" + d + ", -inf, 3)", table)[0],
                           row_likelihoods("truncate(" + d + ", 1, 3)", table)[0]};
    EXPECT_THAT(row_likelihoods(model), Pointwise(DoubleNear(1e-8), expected)) << d;
    EXPECT_TRUE(std::isfinite(model.at(Point{0}).likelihood_gradient[0])) << d;
  }
}

TEST(Truncation, IsFlatUnderADistributionFarWiderThanTheRange) {
  const Table table = table_of({2});
  for (const std::string d : {"normal(one, 1e4)", "normal(one, 1e20)", "cauchy(-1e19 * one, 1)",
                              "measured(normal(one, 1e20), 0.1)", "exponential(1e-20 * one)"}) {
    EXPECT_NEAR(row_likelihoods("truncate(" + d + ", 1, 4)", table)[0], -std::log(3), 1e-6) << d;
  }
  EXPECT_NEAR(row_likelihoods("truncate(lognormal(one, 1e20), 1, 4)", table)[0],
              -std::log(2 * std::log(4)), 1e-6);
  // The wide component must count in the normaliser, where the remote one has next to no mass.
  const std::string both = "truncate(mixture([0.5, 0.5], normal([one, 50], [1e20, 1])), 1, 4)";
  EXPECT_NEAR(row_likelihoods(both, table)[0], -std::log(3), 1e-6);
  EXPECT_LT(row_likelihoods("truncate(normal(-1e18 * one, 1e8), 1, 4)", table)[0], -1e7);
}

TEST(Truncation, KeepsAPriorInItsRangeAndNormalised) {
  for (const std::string range : {"1, 2.5", "1, inf", "-inf, -7"}) {
    const Interpreted model("v ~ truncate(normal(0, 2), " + range + ")\nobserve x ~ normal(v, 1)",
                            table_of({1}));
    std::vector<Point> line;
    for (int i = -300; i <= 300; ++i) line.push_back({0.1 * i});
    double mass = 0;
    for (const Density& density : model.at(line)) mass += 0.1 * std::exp(density.log_prior);
    EXPECT_NEAR(mass, 1, 1e-9) << range;
  }
}

TEST(Quadrature, MakesNoPeakOfRoundingErrorsAtHugeShapes) {
  const Table table = table_from({"x", "flag"}, {{2, -1}, {3, 0}, {4, 1}});
  for (const std::string d : {"censor(measured(gamma(one, one / 3), 0.5), flag)",
                              "truncate(measured(beta(one, one), 3), 1, 5)"}) {
    const Interpreted model(with_one + "observe x ~ " + d, table);
    for (int log_shape = 20; log_shape < 80; ++log_shape) {
      EXPECT_FALSE(model.at(Point{1.0 * log_shape}).log_likelihood > 0) << d << log_shape;
    }
  }
}

TEST(Weights, CountARowSoManyTimes) {
  const std::string text =
      "m ~ normal(mean(x), sd(x))\ns ~ half_normal(sum(x))\na[g] ~ normal(m, 1)\n"
      "observe x ~ mixture([0.5, 0.5], normal([a[g], 0], s))";
  const Interpreted weighted(
      text + " weight n",
      table_from({"x", "g", "n"}, {{1, 1, 3}, {blank, 2, 0}, {9, 2, 0}, {4, 1, 1}}));
  const Interpreted repeated(text, table_from({"x", "g"}, {{1, 1}, {1, 1}, {4, 1}, {1, 1}}));
  for (const Point& point : repeated.prior_draws(3)) {
    expect_near(weighted.at(point), repeated.at(point), 1e-13);
  }
  EXPECT_TRUE(weighted.blanks().empty());
}

TEST(Weights, GoWithAnOpenBound) {
  const Interpreted model(with_one + "observe k ~ truncate(poisson(one), 1, inf) weight n",
                          table_from({"k", "n"}, {{1, 3}}));
  EXPECT_NEAR(model.at(Point{0}).log_likelihood, -3 * std::log(std::expm1(1.0)), 1e-6);
}

TEST(Selection, MayBeWrittenInTheColumnOrInWhatIsObserved) {
  const Table table = table_of({0.7, 2, 3});
  const auto of_log = [&](const std::string& chance) {
    return row_likelihoods(Interpreted(
        with_one + "observe log10(x) ~ selected(normal(one, 1), " + chance + ")", table));
  };
  EXPECT_THAT(of_log("x / (1 + x)"),
              Pointwise(DoubleNear(1e-12), of_log("logistic(log10(x) * log(10))")));
}

TEST(Latents, AreOneToAUsedRow) {
  const Interpreted model("t[row] ~ normal(x, 1)\nobserve y ~ normal(t[row], 1)",
                          table_from({"x", "y"}, {{1, 1}, {1, blank}, {1, 1}, {5, 2}}));
  EXPECT_EQ(model.model().dimension(), 3);
  EXPECT_THAT(model.model().selection().groupings[0].labels, testing::ElementsAre("0", "2", "3"));
  EXPECT_THAT(model.at(Point{0, 0, 0}).prior_gradient,
              Pointwise(DoubleNear(1e-14), Numbers{1, 1, 5}));
}

TEST(Components, TradePlacesUnlessAnEffectTellsThemApart) {
  const auto exchanges = [](const std::string& distribution) {
    return Interpreted("w[2] ~ dirichlet(1)\nm[2] ~ normal(0, 1)\nobserve x ~ " + distribution,
                       table_of({1, 2}))
        .exchanges()
        .size();
  };
  EXPECT_EQ(exchanges("truncate(measured(mixture(w, lognormal(m, 1)), x), 0, 4)"), 1);
  EXPECT_EQ(exchanges("mixture(w, measured(normal(m, 1), x))"), 1);
  EXPECT_EQ(exchanges("truncate(mixture(w, normal(m, 1)), m[0], 4)"), 0);
  EXPECT_EQ(exchanges("mixture(w, truncate(normal(m, 1), 0, [4, 5]))"), 0);
}

TEST(SurveyMistakes, AreNamed) {
  const Table table = table_from({"x", "e", "flag"}, {{1, 0.1, 0}, {5, -2, 2}});
  const std::vector<std::pair<std::string, std::string>> cases{
      {"observe x ~ truncate(normal(one, 1), 0, 4)",
       "row 1: column 1 ('x'): a value from truncate"},
      {"observe x ~ truncate(normal(one, 1), 9, 0)", "greater than low"},
      {"observe x ~ truncate(normal(one, 1), 0)", "write truncate(d, low, high)"},
      {"observe x ~ censor(normal(one, 1), flag)", "the flag of censor must be"},
      {"observe x ~ censor(normal(0, 1), one)", "cannot depend on a parameter"},
      {"observe x - 1 ~ censor(lognormal(one, 1), 1)", "a limit must leave room"},
      {"observe x ~ mixture([0.5, 0.5], censor(normal(one, 1), 1), normal(0, 1))", "or for none"},
      {"observe x ~ measured(poisson(one), e)", "needs a continuous distribution"},
      {"observe x ~ measured(measured(normal(one, 1), e), e)", "already has errors"},
      {"observe -x ~ measured(lognormal(one, 1), 0)", "must be positive"},
      {"observe x ~ selected(normal(one, 1), e)", "does not depend on the observed value"},
      {"observe x ~ selected(normal(one, 1), x)", "at most 1, not 5"},
      {"observe sin(x) ~ selected(normal(one, 1), 1 / x)", "cannot be recovered"},
      {"observe x ~ normal(one, 1) weight e", "a weight must be zero or more"},
      {"observe x ~ normal(0, 1) weight one", "cannot depend on a parameter"},
      {"t[row] ~ normal(0, 1)\nobserve x ~ normal(t, 1) weight x", "repeat the rows"},
      {"t ~ measured(normal(0, 1), 1)\nobserve x ~ normal(t, 1)", "can only be observed"},
      {"t ~ truncate(gamma(1, 1), -2, -1)\nobserve x ~ normal(t, 1)", "some range"},
      {"observe x ~ normal(inf, one)", "no column 'inf'"}};
  for (const auto& [text, message] : cases) {
    const auto bind = [&, text = text] { const Interpreted model(with_one + text, table); };
    EXPECT_THAT(bind, testing::ThrowsMessage<InputError>(HasSubstr(message))) << text;
  }
}

}  // namespace
}  // namespace kilochain::test
