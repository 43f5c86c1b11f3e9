// multi_normal and lkj against direct matrix algebra, sums over grids and their own draws.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <Eigen/Dense>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/support/interpreted.hpp"

namespace kilochain::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Table three_columns() {
  return {"t",
          {Column("a", Numbers{0.3, -1.2, 2.5, 0.9}), Column("b", Numbers{1.1, 0.4, -0.7, 2.0}),
           Column("c", Numbers{-0.5, 0.8, 0.1, 1.6}), Column("e", Numbers{0.2, -0.6, 0, 1.3})}};
}

double direct_density(const Eigen::Vector3d& offset, const Eigen::Vector3d& sds,
                      const Eigen::Vector3d& r, const Eigen::Vector3d& errors) {
  const Eigen::Matrix3d correlation{{1, r(0), r(1)}, {r(0), 1, r(2)}, {r(1), r(2), 1}};
  Eigen::Matrix3d covariance = sds.asDiagonal() * correlation * sds.asDiagonal();
  covariance.diagonal() += errors.cwiseAbs2();
  return std::exp(-offset.dot(covariance.inverse() * offset) / 2) /
         std::sqrt((2 * std::numbers::pi * covariance).determinant());
}

TEST(MultiNormal, MatchesMatrixAlgebraInAMixtureWithErrors) {
  const Table table = three_columns();
  const Interpreted model(R"(w ~ beta(2, 2)
      m[3] ~ normal(0, 1)
      s[3] ~ lognormal(0, 0.5)
      r[3] ~ lkj(2)
      jitter ~ half_normal(1)
      observe [a, b, c] ~ measured(mixture([w, 1 - w], measured(multi_normal(m, s, r), jitter),
                                           multi_normal([1, 0, e], 2, -0.3)), [e, 0.5, 0]))",
                          table);
  for (const Point& point : model.prior_draws(3)) {
    const auto value = [&](const std::string& name) { return model.values(name, {point})[0][0]; };
    const auto vector = [&](const std::string& name) {
      return Eigen::Vector3d(value(name + "[0]"), value(name + "[1]"), value(name + "[2]"));
    };
    double expected = 0;
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      const auto cell = [&](int column) { return table.columns()[column].numbers()[row]; };
      const Eigen::Vector3d x(cell(0), cell(1), cell(2));
      const Eigen::Vector3d errors(cell(3), 0.5, 0);
      const Eigen::Vector3d both = (errors.array().square() + std::pow(value("jitter"), 2)).sqrt();
      expected +=
          std::log(value("w") * direct_density(x - vector("m"), vector("s"), vector("r"), both) +
                   (1 - value("w")) * direct_density(x - Eigen::Vector3d(1, 0, cell(3)), {2, 2, 2},
                                                     {-0.3, -0.3, -0.3}, errors));
    }
    EXPECT_NEAR(model.at(point).log_likelihood, expected, 1e-10 * std::abs(expected));
    expect_gradients_match_differences(model.at(stencil(point)));
  }
}

/// The offset and the sd here are those of a split normal with the sds 0.2 and 0.7.
TEST(MultiNormal, TakesUnequalBarsByTheirMeanAndVariance) {
  double mean = 0;
  double square = 0;
  for (int i = -8000; i < 8000; ++i) {
    const double t = (i + 0.5) / 1000;
    const double mass = std::sqrt(2 / std::numbers::pi) / 0.9 / 1000 *
                        std::exp(-std::pow(t / (t > 0 ? 0.7 : 0.2), 2) / 2);
    mean += mass * t;
    square += mass * t * t;
  }
  const auto with = [](const std::string& law) {
    return Interpreted(
        "m[2] ~ normal(0, 1)\nobserve [a, b] ~ truncate(" + law + ", [-2, -1], [3, inf])",
        three_columns());
  };
  const Interpreted split = with("measured(multi_normal(m, 1, 0.5), [-0.2, e], [0.7, e])");
  const Interpreted plain = with(fmt::format("measured(multi_normal(m - [{}, 0], 1, 0.5), [{}, e])",
                                             mean, std::sqrt(square - mean * mean)));
  expect_near(split.at(Point{0.3, -1}), plain.at(Point{0.3, -1}), 1e-6);
}

/// Truncation adds -log(mass) to each row. The mass here is a sum of conditional probabilities.
TEST(MultiNormal, IsRenormalisedToABox) {
  const Table table("t", {Column("a", Numbers{0.3}), Column("b", Numbers{1.1})});
  const std::string prior = "r ~ lkj(1)\nobserve [a, b] ~ ";
  const std::string law = "measured(multi_normal([0.5, 1], [1, 2], r), [0.1, 0])";
  const Interpreted whole(prior + law, table);
  for (const auto& [limits, low, high] : {std::tuple("[-1, 0], [1, 4]", 0.0, 4.0),
                                          {"[-1, -inf], [1, 1.5]", -1e3, 1.5},
                                          {"[-1, -inf], [1, inf]", -1e3, 1e3}}) {
    const Interpreted cut(prior + "truncate(" + law + ", " + limits + ")", table);
    for (const double u : {-3.0, 0.4, 3.0}) {
      const double slope = 2 * std::tanh(u / 2) / 1.01;
      const double sd = std::sqrt(4 - slope * slope * 1.01);
      constexpr int steps = 20'000;
      double mass = 0;
      for (int i = 0; i < steps; ++i) {
        const double offset = -1.5 + 2 * (i + 0.5) / steps;
        const auto below = [&](double y) {
          return std::erfc((1 + slope * offset - y) / (sd * std::numbers::sqrt2)) / 2;
        };
        mass += std::exp(-offset * offset / 2.02) / std::sqrt(2.02 * std::numbers::pi) *
                (below(high) - below(low)) * 2 / steps;
      }
      EXPECT_NEAR(whole.at(Point{u}).log_likelihood - cut.at(Point{u}).log_likelihood,
                  std::log(mass), 1e-7);
      expect_gradients_match_differences(cut.at(stencil({u})));
    }
  }
}

void expect_mean(const Numbers& terms, double expected) {
  const Eigen::Map<const Eigen::ArrayXd> x(terms.data(), std::ssize(terms));
  const double error = std::sqrt((x - x.mean()).square().mean() / static_cast<double>(x.size()));
  EXPECT_NEAR(x.mean(), expected, 5 * error);
}

Numbers products(const Interpreted& model, const std::vector<Point>& draws, const std::string& a,
                 const std::string& b) {
  const std::vector<Numbers> second = model.values(b, draws);
  Numbers terms;
  for (const Numbers& x : model.values(a, draws)) terms.push_back(x[0] * second[terms.size()][0]);
  return terms;
}

// Under lkj(eta) in d dimensions every correlation has variance 1 / (2 eta + d - 1). Draws follow a
// density only if u d(log p)/du has mean -1 along each coordinate.
TEST(JointPriors, HaveTheirMomentsAndDrawFromTheirDensities) {
  const Interpreted model(R"(r[6] ~ lkj(1.5)
      v[3] ~ multi_normal(0, [1, 2, 3], [0.5, -0.4, 0.2])
      observe a ~ normal(v[0], 1))",
                          three_columns());
  const std::vector<Point> draws = model.prior_draws(20'000);
  for (int i = 0; i < 6; ++i) {
    const std::string name = "r[" + std::to_string(i) + "]";
    expect_mean(products(model, draws, name, name), 1.0 / 6);
  }
  expect_mean(products(model, draws, "v[0]", "v[2]"), -1.2);
  expect_mean(products(model, draws, "v[1]", "v[2]"), 1.2);
  expect_mean(products(model, draws, "v[2]", "v[2]"), 9);
  const std::vector<Density> densities = model.at(draws);
  for (std::size_t i = 0; i < draws[0].size(); ++i) {
    Numbers terms;
    for (const Point& u : draws) terms.push_back(u[i] * densities[terms.size()].prior_gradient[i]);
    expect_mean(terms, -1);
  }
}

// Uniform over correlation matrices of size 3, which fill a volume of pi^2 / 2. At the origin each
// correlation changes by a half for each unit of its coordinate.
TEST(JointPriors, KeepTheirConstants) {
  const Interpreted model("r[3] ~ lkj(1)\nobserve a ~ normal(r[0], 1)", three_columns());
  EXPECT_NEAR(model.at(Point(3)).log_prior, -std::log(4 * std::pow(std::numbers::pi, 2)), 1e-12);
}

TEST(MultiNormal, HasNoDensityWhereItsCorrelationsConflict) {
  const Interpreted model(R"(r ~ uniform(-1, 1)
      observe [a, b, c] ~ measured(multi_normal(0, 1, r), 5))",
                          three_columns());
  EXPECT_TRUE(std::isfinite(model.at(Point{-1}).log_likelihood));
  EXPECT_FALSE(std::isfinite(model.at(Point{-1.2}).log_likelihood));
}

TEST(MultiNormal, NamesWhatIsWrong) {
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"observe a ~ multi_normal(m, 1, 0)", "2 to 12 elements"},
           {"observe [a, b] ~ multi_normal(m, 1)", "write multi_normal(means, sds, correlations)"},
           {"observe [a, b] ~ multi_normal([m, 1, 2], 1, 0)", "makes 2, but it has 3"},
           {"observe [a, b] ~ multi_normal(m, [1, -1], 0)", "'sd[b]' of multi_normal must be"},
           {"observe [a, b] ~ multi_normal(m, 1, 1)", "between -1 and 1, not 1"},
           {"observe [a, b, c] ~ multi_normal(m, 1, -0.6)", "not positive definite"},
           {"observe [a, a] ~ multi_normal(m, 1, 0)", "same quantity twice"},
           {"observe [a, b] ~ measured(multi_normal(m, 1, 0), e, c, c)",
            "[minus, ...], [plus, ...]"},
           {"observe [a, b] ~ censor(multi_normal(m, 1, 0), 0)", "does not combine"},
           {"observe [a, b] ~ mixture([0.5, 0.5], multi_normal(m, 1, 0))", "has 2 for 1"},
           {"observe [a, b] ~ truncate(multi_normal(m, 1, 0), [-9, 0], inf)", "b = -0.7"},
           {"observe [a, b, c] ~ truncate(multi_normal(m, 1, 0), -9, 9)", "at most two"},
           {"r[2] ~ lkj(2)\nobserve a ~ normal(m, 1)", "1, 3, 6, 10"},
           {"r ~ lkj(0)\nobserve a ~ normal(m, 1)", "must be positive, not 0"},
           {"observe a ~ lkj(m)", "a prior"}}) {
    const std::string text = "m ~ normal(0, 1)\n" + line;
    EXPECT_THAT([&] { Interpreted(text, three_columns()); },
                ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace kilochain::test
