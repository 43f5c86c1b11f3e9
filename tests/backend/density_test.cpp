// Compiled densities on each back end, against the interpreter and against finite differences.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/compiled.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/targets.hpp"

namespace kilochain::test {
namespace {

/// A row takes some hundred operations and a segment a hundred rows, each rounded to 1e-16 or to
/// 6e-8; float32 gradients also use a 14-bit reciprocal. The series for digamma errs by 1e-11.
double tolerance(RowType type) { return type == RowType::float64 ? 1e-10 : 2e-4; }

void check_densities(const Interpreted& model, const Compiled& compiled,
                     const std::vector<Point>& points) {
  const std::vector<Density> expected = model.at(points);
  for (const RowType type : {RowType::float64, RowType::float32}) {
    SCOPED_TRACE(type == RowType::float64 ? "float64" : "float32");
    const std::vector<Density> found = compiled.at(points, type);
    for (std::size_t i = 0; i < points.size() && !testing::Test::HasFailure(); ++i) {
      expect_near(found[i], expected[i], tolerance(type));
    }
  }
  expect_gradients_match_differences(compiled.at(stencil(points[0])));
}

/// Points of order one, where no term overflows or swamps the rest. 65 end in a part of a block.
std::vector<Point> tame_points(const Interpreted& model) {
  std::vector<Point> points = model.prior_draws(65);
  for (Point& point : points) {
    for (double& u : point) u = std::tanh(u);
  }
  return points;
}

void check_model(Backend backend, const std::string& text, const Table& table) {
  const Interpreted model(text, table);
  model.anchor();
  check_densities(model, Compiled(backend, model), tame_points(model));
}

void check_memberships(const Interpreted& model, const Compiled& compiled,
                       const std::vector<int>& labels) {
  const std::vector<Point> points = tame_points(model);
  const std::vector<Numbers> expected = model.memberships(points);
  for (const RowType type : {RowType::float64, RowType::float32}) {
    const std::vector<Numbers> found = compiled.memberships(points, labels, type);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t row = 0; row < found.size(); ++row) {
      for (std::size_t k = 0; k < labels.size(); ++k) {
        ASSERT_NEAR(found[row][labels[k]], expected[row][k],
                    tolerance(type) * static_cast<double>(points.size()));
      }
    }
  }
}

TEST_P(EveryBackend, ComputesEveryFunction) {
  check_model(GetParam(), model_of_every_function(), example_table());
}

TEST_P(EveryBackend, ComputesEveryFamily) {
  check_model(GetParam(), model_of_every_observation(), example_table());
  check_model(GetParam(), model_of_every_prior(), example_table());
}

TEST_P(EveryBackend, ComputesMultivariateNormals) {
  const Interpreted model(R"(w ~ beta(2, 2)
m[3] ~ normal(0, 1)
r[3] ~ lkj(2)
observe [x, y, wide] ~ truncate(mixture([w, 1 - w], measured(multi_normal(m, 1, r), [z, 0, y]),
                                        multi_normal(1, exp(m), 0.3)), [0, -inf, -2], inf))",
                          example_table());
  const Compiled compiled(GetParam(), model);
  check_densities(model, compiled, tame_points(model));
  check_memberships(model, compiled, {1, 0});
}

TEST_P(EveryBackend, ComputesWithBlanksZerosAndSumsOverGroups) {
  check_model(GetParam(), awkward_model, example_table());
}

TEST_P(EveryBackend, AddsUpGroupsOverSeveralTiles) {
  const Interpreted model(R"(w[3] ~ dirichlet(1)
a[g] ~ normal(0, 1)
b[h] ~ lognormal(0, 1)
observe wide ~ mixture(w, normal(a[g] * x, b[h]), exponential(b[h]), cauchy(0, 1)))",
                          example_table(4999));
  const Compiled compiled(GetParam(), model);
  check_densities(model, compiled, tame_points(model));
  check_memberships(model, compiled, {2, 0, 1});
}

// The samplers stay as they were built, as in a wheel, and only the model's code changes.
TEST(EveryWidthOfVector, ComputesARowLoopOfSeveralStages) {
  const Interpreted model(R"(w[3] ~ dirichlet(1)
a[g] ~ normal(0, 1)
b ~ lognormal(0, 1)
observe wide ~ mixture(w, normal(a[g] * x, b), student_t(4, exp(b * z), b), normal(0, b + z))
observe flag ~ bernoulli(logistic(a[g] + b * x)))",
                          example_table(301));
  for (const std::string& target : vector_targets()) {
    SCOPED_TRACE(target);
    const ChosenTarget chosen(target);
    check_densities(model, Compiled(Backend::cpu, model), tame_points(model));
  }
}

// The sizes straddle packs, segments and tiles.
TEST_P(EveryBackend, ComputesAMixtureAtAwkwardSizes) {
  for (const int rows : {1, 7, 65, 126, 127, 6151}) {
    SCOPED_TRACE(rows);
    const Interpreted model(two_normals(), table_of(draw_clusters({{rows, 0.3, 1.5}})));
    const Compiled compiled(GetParam(), model);
    check_densities(model, compiled, tame_points(model));
    check_memberships(model, compiled, {1, 0});
  }
}

TEST_P(EveryBackend, CountsEachCopyOfARow) {
  Numbers x = draw_clusters({{3000, 0.3, 1.5}});
  for (double& value : x) value = std::round(20 * value) / 20;
  const Interpreted model(two_normals(), table_of(x));
  const Compiled compiled(GetParam(), model);
  check_densities(model, compiled, tame_points(model));
  check_memberships(model, compiled, {0, 1});
}

// Equal components make each row's sum 2, and so a segment's product as large as it can be.
TEST_P(EveryBackend, ComputesAMixtureOfEqualOrDistantComponents) {
  const Interpreted model(two_normals(), table_of(draw_clusters({{300, 0, 1}})));
  check_densities(model, Compiled(GetParam(), model),
                  {{0, 0.5, 0.5, 0, 0}, {0, 0, 1e4, 0, -9}, {-40, 200, -200, 0, 0}});
}

TEST_P(EveryBackend, KeepsFloat32ExactEnoughFarFromTheOrigin) {
  const double day = 2'459'000;
  const Interpreted model(two_normals("[2459000, 2459000], 1", "0.01"),
                          table_of(draw_clusters({{6000, day, 1e-3}, {4000, day + 5e-3, 1e-3}})));
  const Point point{-0.4, day + 1e-5, day + 5e-3, std::log(1e-3), std::log(1.01e-3)};
  EXPECT_NEAR(Compiled(GetParam(), model).at({point}, RowType::float32)[0].log_likelihood,
              model.at(point).log_likelihood, 0.01);
}

}  // namespace
}  // namespace kilochain::test
