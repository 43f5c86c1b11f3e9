// The survey likelihoods as compiled for each back end, in both precisions.
#include <gtest/gtest.h>

#include "tests/support/compiled.hpp"
#include "tests/support/examples.hpp"
#include "tests/survey/rows.hpp"

namespace kilochain::test {
namespace {

void expect_as_interpreted(Backend backend, const Interpreted& model,
                           const std::vector<Point>& points) {
  const Compiled compiled(backend, model);
  const std::vector<Density> expected = model.at(points);
  for (const RowType type : {RowType::float64, RowType::float32}) {
    const std::vector<Density> found = compiled.at(points, type);
    for (std::size_t i = 0; i < points.size() && !testing::Test::HasFailure(); ++i) {
      // As for the plain families: some thousand roundings, and a 14-bit reciprocal in float32.
      expect_near(found[i], expected[i], type == RowType::float64 ? 1e-9 : 2e-4);
    }
  }
}

TEST_P(EveryBackend, ComputesIntegralsForRowsGroupsAndChains) {
  const Interpreted model(R"(p ~ uniform(0.2, 0.8)
q ~ truncate(normal(0.5, p), 0.2, 0.8)
r[g] ~ truncate(gamma(2, 1 / p), 0.2, 0.8)
observe y ~ censor(truncate(measured(lognormal(-r[g], q), 0.2 * x, 0.1 * z), 0, 1 + p), flag)
observe z ~ selected(normal(p, q), logistic((z - p) / 0.2)) weight k
observe wide ~ measured(beta(1 + p, 3 * q), x)
)",
                          example_table());
  expect_as_interpreted(GetParam(), model, model.prior_draws(33));
}

TEST_P(EveryBackend, KeepsALimitFortySdsBelowTheMean) {
  const Interpreted model("m ~ normal(0, 1)\nobserve x ~ censor(normal(m, 1), flag)",
                          table_from({"x", "flag"}, {{-40, 1}}));
  const Compiled compiled(GetParam(), model);
  for (const RowType type : {RowType::float64, RowType::float32}) {
    const Density found = compiled.at({{0}}, type)[0];
    EXPECT_NEAR(found.log_likelihood, -804.608442, type == RowType::float64 ? 1e-6 : 2e-4);
    // The hazard there is z + 1 / z - 2 / z^3, to 1e-7.
    EXPECT_NEAR(found.likelihood_gradient[0], -40.0249688, type == RowType::float64 ? 1e-6 : 1e-4);
  }
}

}  // namespace
}  // namespace kilochain::test
