// Every distribution against Boost.Math, every function against <cmath>, and their gradients.
#include <gtest/gtest.h>

#include <algorithm>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/cauchy.hpp>
#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/inverse_gamma.hpp>
#include <boost/math/distributions/laplace.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/rayleigh.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/distributions/uniform.hpp>
#include <functional>

#include "host/model/families.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

namespace math = boost::math;

struct Exact {
  std::function<double(double)> density;
  std::function<double(double)> cumulative;
};

template <class Distribution>
Exact exact_of(const Distribution& distribution) {
  const auto [low, high] = math::range(distribution);
  return {[=, low = low, high = high](double x) {
            return x < low || x > high ? 0 : pdf(distribution, x);
          },
          [=](double x) { return cdf(distribution, x); }};
}

Exact half_of(const Exact& whole) {
  return {[=](double x) { return x < 0 ? 0 : 2 * whole.density(x); },
          [=](double x) { return 2 * whole.cumulative(x) - 1; }};
}

/// The distribution of one of `family_examples`.
Exact exact(const FamilyExample& example, double a, double b, double trials = 1) {
  const std::string name = example.name();
  if (name == "normal") return exact_of(math::normal(a, b));
  if (name == "cauchy") return exact_of(math::cauchy(a, b));
  if (name == "laplace") return exact_of(math::laplace(a, b));
  if (name == "lognormal") return exact_of(math::lognormal(a, b));
  if (name == "half_normal") return half_of(exact_of(math::normal(0, b)));
  if (name == "half_cauchy") return half_of(exact_of(math::cauchy(0, b)));
  if (name == "exponential") return exact_of(math::exponential(b));
  if (name == "rayleigh") return exact_of(math::rayleigh(b));
  if (name == "gamma") return exact_of(math::gamma_distribution(5 * a, 1 / b));
  if (name == "inverse_gamma") return exact_of(math::inverse_gamma(5 * a, b));
  if (name == "beta") return exact_of(math::beta_distribution(5 * a, 3 * b));
  if (name == "uniform") return exact_of(math::uniform(-a, 1 + b));
  if (name == "poisson") return exact_of(math::poisson(9 * a));
  if (name == "student_t") {
    const math::students_t t(9 * a);
    return {[=](double x) { return pdf(t, (x - a) / b) / b; },
            [=](double x) { return cdf(t, (x - a) / b); }};
  }
  if (name == "log_uniform") {
    const math::uniform of_log(std::log(a / 10), std::log(1 + b));
    return {[=](double x) { return x > 0 ? pdf(of_log, std::log(x)) / x : 0; },
            [=](double x) { return cdf(of_log, std::log(x)); }};
  }
  const double p = example.text.find("logistic") == std::string::npos ? a : 1 / (1 + exp(b - a));
  return exact_of(math::binomial(name == "binomial" ? trials : 1, p));
}

/// A row of the example table, with the two arguments that a level gives it.
struct Row {
  const Table& table;
  std::size_t index;
  double a;
  double b;

  double operator[](const std::string& column) const {
    return table.columns()[table.find_column(column).value()].numbers()[index];
  }
};

/// At each level, checks an observation's log likelihood, and its gradient.
void check_observation(const std::string& observation,
                       const std::function<double(const Row&)>& density) {
  const Table table = example_table();
  for (const Level& level : levels) {
    SCOPED_TRACE(level.fill(observation));
    const Interpreted model(level_priors + "observe " + level.fill(observation), table);
    for (const Point& point : model.prior_draws(3)) {
      const auto value = [&](const char* name) { return model.values(name, {point})[0]; };
      const double p = value("p")[0];
      const double q = value("q")[0];
      const Numbers r = value("r");
      const Numbers s = value("s");
      double expected = 0;
      for (std::size_t i = 0; i < table.row_count(); ++i) {
        Row row{table, i, p, q};
        if (level.a == group_level.a) std::tie(row.a, row.b) = std::pair(r[i % 3], s[i % 3]);
        if (level.a == row_level.a) {
          std::tie(row.a, row.b) = std::pair(p * row["x"], s[i % 3] * row["z"]);
        }
        expected += std::log(density(row));
      }
      EXPECT_NEAR(model.at(point).log_likelihood, expected, 1e-11 * (1 + std::abs(expected)));
      expect_gradients_match_differences(model.at(stencil(point)));
    }
  }
}

/// By Dvoretzky, Kiefer and Wolfowitz, true draws fail with probability 2 exp(-2 * 2.7^2) < 1e-6.
void expect_drawn_from(std::vector<Numbers> draws, const Exact& distribution) {
  std::ranges::sort(draws);
  const auto count = static_cast<double>(draws.size());
  double distance = 0;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    const double level = static_cast<double>(i) / count;
    distance = std::max(distance, std::abs(distribution.cumulative(draws[i][0]) - level));
  }
  EXPECT_LT(distance, 2.7 / std::sqrt(count));
}

/// Checks the density and the draws of a prior. The density holds the transform's Jacobian.
void check_prior(const std::string& prior, const Exact& distribution) {
  SCOPED_TRACE(prior);
  const Interpreted model("v ~ " + prior + "\nobserve x ~ normal(v, 1)", table_of({1}));
  for (const double u : {-1.3, 0.2, 0.9}) {
    const auto v = model.values("v", {{u}, {u + 1e-5}, {u - 1e-5}});
    const double jacobian = (v[1][0] - v[2][0]) / 2e-5;
    EXPECT_NEAR(model.at(Point{u}).log_prior, std::log(distribution.density(v[0][0]) * jacobian),
                1e-8);
    expect_gradients_match_differences(model.at(stencil({u})));
  }
  expect_drawn_from(model.values("v", model.prior_draws(20'000)), distribution);
}

Exact blend(double weight, const Exact& first, const Exact& second) {
  return {[=](double x) { return std::lerp(second.density(x), first.density(x), weight); },
          [=](double x) { return std::lerp(second.cumulative(x), first.cumulative(x), weight); }};
}

TEST(Families, AllHaveAnExample) {
  for (const model::Family& family : model::families()) {
    EXPECT_GT(std::ranges::count(family_examples(), family.name, &FamilyExample::name), 0)
        << family.name;
  }
}

TEST(Families, AsObservations) {
  for (const FamilyExample& example : family_examples()) {
    check_observation(example.column + " ~ " + example.text, [&](const Row& row) {
      return exact(example, row.a, row.b, row["n"]).density(row[example.column]);
    });
  }
}

// Some of these rows lie outside the first component's support.
TEST(Families, AsComponentsOfAMixture) {
  for (const FamilyExample& example : family_examples()) {
    const std::string column = example.is_discrete() ? "k" : "wide";
    const std::string other = example.is_discrete() ? "poisson(3)" : "cauchy(1, 2)";
    const Exact broad =
        example.is_discrete() ? exact_of(math::poisson(3)) : exact_of(math::cauchy(1, 2));
    check_observation(column + " ~ mixture([{1}, 1 - {1}], " + example.text + ", " + other + ")",
                      [&](const Row& row) {
                        const Exact own = exact(example, row.a, row.b, row["n"]);
                        return blend(row.b, own, broad).density(row[column]);
                      });
  }
}

TEST(Families, AsPriors) {
  for (const FamilyExample& example : family_examples()) {
    if (example.is_discrete()) continue;
    check_prior(Level{"0.15", "0.7"}.fill(example.text), exact(example, 0.15, 0.7));
  }
}

TEST(Families, AsComponentsOfAPrior) {
  const Exact normal = exact_of(math::normal(-1, 2));
  const Exact exponential = exact_of(math::exponential(2));
  check_prior("mixture([0.3, 0.7], normal([-1, 2], [2, 1]))",
              blend(0.3, normal, exact_of(math::normal(2, 1))));
  check_prior("mixture([0.3, 0.7], exponential(2), lognormal(1, 2))",
              blend(0.3, exponential, exact_of(math::lognormal(1, 2))));
  check_prior("mixture([0.3, 0.7], normal(-1, 2), uniform(0, 0.5))",
              blend(0.3, normal, exact_of(math::uniform(0, 0.5))));
}

// Whatever the coordinates, the density of (p, q, v) must be the priors' product.
TEST(Families, AsPriorsWithUnknownArguments) {
  for (const FamilyExample& example : family_examples()) {
    if (example.is_discrete()) continue;
    SCOPED_TRACE(example.text);
    const Interpreted model("p ~ beta(1, 1)\nq ~ beta(1, 1)\nv ~ " +
                                chain_level.fill(example.text) + "\nobserve x ~ normal(v, 1)",
                            table_of({1}));
    for (const bool anchored : {false, true}) {
      if (anchored) model.anchor();
      const Point point{0.3, -0.4, 0.6};
      const double p = model.values("p", {point})[0][0];
      const double q = model.values("q", {point})[0][0];
      const auto v = model.values("v", {point, {0.3, -0.4, 0.6 + 1e-5}, {0.3, -0.4, 0.6 - 1e-5}});
      const double jacobian = p * (1 - p) * q * (1 - q) * (v[1][0] - v[2][0]) / 2e-5;
      EXPECT_NEAR(model.at(point).log_prior,
                  std::log(exact(example, p, q).density(v[0][0]) * jacobian), 1e-8);
      expect_gradients_match_differences(model.at(stencil(point)));
    }
  }
}

TEST(Families, AsPriorsOfGroups) {
  for (const FamilyExample& example : family_examples()) {
    if (example.is_discrete()) continue;
    SCOPED_TRACE(example.text);
    const Interpreted model(level_priors + "v[g] ~ " + Level{"r[g]", "q"}.fill(example.text) +
                                "\nobserve y ~ cauchy(v[g], 1)",
                            example_table());
    model.anchor();
    expect_gradients_match_differences(model.at(stencil(model.prior_draws(1)[0])));
  }
}

TEST(Dirichlet, DrawsHaveBetaMarginals) {
  const Interpreted model("w[3] ~ dirichlet([0.5, 2, 4])\nobserve x ~ normal(w[0], 1)",
                          table_of({1}));
  const std::vector<Point> draws = model.prior_draws(20'000);
  expect_drawn_from(model.values("w[0]", draws), exact_of(math::beta_distribution(0.5, 6.0)));
  expect_drawn_from(model.values("w[2]", draws), exact_of(math::beta_distribution(4.0, 2.5)));
}

// The trapezoid rule converges geometrically on a smooth density that dies away.
TEST(Dirichlet, DensityIntegratesToOneWithTheRightMean) {
  const Interpreted model("w[3] ~ dirichlet([3, 4, 5])\nobserve x ~ normal(w[0], 1)",
                          table_of({1}));
  std::vector<Point> lattice;
  for (int i = 0; i < 41 * 41 * 41; ++i) {
    const auto at = [](int index) { return 0.3 * (index % 41 - 20); };
    lattice.push_back({at(i), at(i / 41), at(i / 41 / 41)});
  }
  const std::vector<Density> densities = model.at(lattice);
  const std::vector<Numbers> first = model.values("w[0]", lattice);
  double mass = 0;
  double mean = 0;
  for (std::size_t i = 0; i < lattice.size(); ++i) {
    const double cell = std::exp(densities[i].log_prior) * 0.3 * 0.3 * 0.3;
    mass += cell;
    mean += cell * first[i][0];
  }
  EXPECT_NEAR(mass, 1, 1e-6);
  EXPECT_NEAR(mean, 3.0 / 12, 1e-6);
}

TEST(Functions, HaveTheRightValuesAndGradients) {
  for (const FunctionExample& example : function_examples()) {
    check_observation("y ~ normal(" + example.text + ", 2)", [&](const Row& row) {
      return pdf(math::normal(example.exact(row.a, row.b), 2), row["y"]);
    });
  }
}

TEST(Gradients, SurviveBlanksZerosAndSumsOverGroups) {
  const Interpreted model(awkward_model, example_table());
  model.anchor();
  for (const Point& point : model.prior_draws(4)) {
    expect_gradients_match_differences(model.at(stencil(point)));
  }
}

}  // namespace
}  // namespace kilochain::test
