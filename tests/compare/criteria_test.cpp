// The maximum likelihood and leave-one-out cross-validation, against exact answers.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/compare/conjugate.hpp"

namespace kilochain {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// The search stops when ln L rises by less than this.
constexpr double maximum_tolerance = 1e-3;

Result fit_scored(const std::vector<Column>& columns, const ModelText& model) {
  Options options;
  options.criteria = options.loo = true;
  return fit(Table("sample", columns), model, options);
}

/// With weights w = 1 / p(x | mu), the estimate's variance is var(w) / mean(w)^2 / ESS. For a row
/// that is z from the mean of a posterior with variance v, that ratio is about v z^2 + v^2 / 2.
double loo_error(double z, double v) { return std::sqrt((v * z * z + v * v / 2) / Options().ess); }

TEST(Criteria, CostNothingUnlessAskedFor) {
  const Table table("sample", {Column("x", normal_sample(20, 0, 1))});
  const Result plain = fit(table, Conjugate().text("m"));
  const Result scored = fit_scored(table.columns(), Conjugate().text("m"));
  EXPECT_FALSE(plain.criteria || plain.loo);
  EXPECT_EQ(plain.parameters[0].draws, scored.parameters[0].draws);
  EXPECT_EQ(plain.log_evidence->value, scored.log_evidence->value);
}

TEST(Criteria, IgnoreAPriorThatPullsAgainstTheData) {
  const std::vector<double> x = normal_sample(30, 5, 1);
  const Conjugate model{.prior_sd = 0.01};
  const Criteria found = fit_scored({Column("x", x)}, model.text("m")).criteria.value();
  EXPECT_NEAR(found.max_log_likelihood, model.max_log_likelihood(x), maximum_tolerance);
  EXPECT_DOUBLE_EQ(found.aic, 2 - 2 * found.max_log_likelihood);
  EXPECT_DOUBLE_EQ(found.bic, std::log(30) - 2 * found.max_log_likelihood);
}

// The likelihood is unbounded wherever the second component sits on one value, and this prior does
// not bound it. The means' prior stops the first component short of its cluster's mean.
TEST(Criteria, PassOverCollapsesAndStopAtBounds) {
  std::vector<double> x;
  for (int copy = 0; copy < 10; ++copy) x.insert(x.end(), {-21, -20, -19, 19, 20, 21, 19, 20, 21});
  const ModelText model{
      "mixture",
      "w[2] ~ dirichlet(1)\nmu[2] ~ uniform(-19.5, 30)\nsd[2] ~ lognormal(0, 0.5)\n"
      "observe x ~ mixture(w, normal(mu, sd))"};
  double exact = 0;
  for (const double value : x) {
    exact += value < 0 ? std::log(1. / 3) + log_normal(value, -19.5, 2. / 3 + 0.25)
                       : std::log(2. / 3) + log_normal(value, 20, 2. / 3);
  }
  const Criteria found = fit_scored({Column("x", x)}, model).criteria.value();
  EXPECT_NEAR(found.max_log_likelihood, exact, maximum_tolerance);
  EXPECT_EQ(found.free_parameters, 5);

  const Result unbounded = fit_scored({Column("x", std::vector<double>{1, 1, 1})}, model);
  EXPECT_TRUE(std::isnan(unbounded.criteria->aic));
  EXPECT_THAT(unbounded.warnings, Contains(HasSubstr("no maximum likelihood")));
}

TEST(Loo, MatchesRefitsWithoutEachRow) {
  const std::vector<double> x = normal_sample(43, 0, 1);
  const Conjugate model;
  const Result result = fit_scored({Column("x", x)}, model.text("m"));
  const Loo& loo = result.loo.value();
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double z = x[i] - result.parameters[0].estimate.mean;
    EXPECT_NEAR(loo.pointwise[i], model.log_left_out(x, i), 5 * loo_error(z, 1. / 44)) << i;
    sum += loo.pointwise[i];
    squares += loo.pointwise[i] * loo.pointwise[i];
  }
  EXPECT_NEAR(loo.elpd.value, sum, 1e-9);
  EXPECT_NEAR(loo.elpd.error, std::sqrt((43 * squares - sum * sum) / 42), 1e-9);
  EXPECT_EQ(loo.good, x.size());
}

TEST(Loo, MatchesRefitsWhereMostRowsHaveLittleSway) {
  std::vector<double> x = normal_sample(1500, 0, 1);
  x[9] = 12;
  const Result result = fit_scored({Column("x", x)}, Conjugate().text("m"));
  const Loo& loo = result.loo.value();
  for (std::size_t i = 0; i < 20; ++i) {
    const double z = x[i] - result.parameters[0].estimate.mean;
    EXPECT_NEAR(loo.pointwise[i], Conjugate().log_left_out(x, i), 5 * loo_error(z, 1. / 1501)) << i;
  }
  EXPECT_EQ(loo.good, x.size());
}

TEST(Loo, LeavesOutOneCopyOfAWeightedRow) {
  const std::vector<double> x = normal_sample(20, 0, 1);
  std::vector<double> n;
  std::vector<double> copies = x;
  for (std::size_t i = 0; i < x.size(); ++i) {
    n.push_back(static_cast<double>(1 + i % 4));
    copies.insert(copies.end(), i % 4, x[i]);
  }
  const Result result =
      fit_scored({Column("x", x), Column("n", n)},
                 {"weighted", "mu ~ normal(0, 1)\nobserve x ~ normal(mu, 1) weight n"});
  const Loo& loo = result.loo.value();
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double z = x[i] - result.parameters[0].estimate.mean;
    const double each = loo.pointwise[i] / n[i];
    EXPECT_NEAR(each, Conjugate().log_left_out(copies, i), 5 * loo_error(z, 1. / 51)) << i;
    sum += n[i] * each;
    squares += n[i] * each * each;
  }
  EXPECT_NEAR(loo.elpd.value, sum, 1e-9);
  EXPECT_NEAR(loo.elpd.error, std::sqrt((50 * squares - sum * sum) / 49), 1e-9);
  EXPECT_DOUBLE_EQ(result.criteria->bic, std::log(50) - 2 * result.criteria->max_log_likelihood);
}

TEST(Loo, FollowsGroupsAcrossChunks) {
  const std::vector<double> x = normal_sample(60, 1, 1);
  std::vector<double> g;
  std::vector<std::vector<double>> members(3);
  for (std::size_t i = 0; i < x.size(); ++i) {
    g.push_back(static_cast<double>(i % 3));
    members[i % 3].push_back(x[i]);
  }
  const Result result = fit_scored({Column("x", x), Column("g", g)}, grouped_model);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double z = x[i] - result.parameters[i % 3].estimate.mean;
    EXPECT_NEAR(result.loo->pointwise[i], Conjugate{g[i]}.log_left_out(members[i % 3], i / 3),
                5 * loo_error(z, 1. / 21));
  }
  EXPECT_EQ(result.criteria->free_parameters, 3);
}

TEST(Loo, NamesARowThatSwaysThePosterior) {
  const std::vector<double> x{0.1, std::nan(""), -0.3, 20, 0.2, 0};
  const Result result = fit_scored({Column("x", x)}, Conjugate{.prior_sd = 10}.text("m"));
  EXPECT_EQ(result.loo->worst.front().row, 3);
  EXPECT_GT(result.loo->very_bad, 0);
  EXPECT_THAT(result.warnings, Contains(HasSubstr("The worst is at sample, row 3")));
}

}  // namespace
}  // namespace kilochain
