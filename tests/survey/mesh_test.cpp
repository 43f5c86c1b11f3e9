// The mesh, row by row, against a quadrature with six times the usual nodes.
#include "kernels/mesh.hpp"

#include <gtest/gtest.h>

#include <random>

#include "host/model/integral.hpp"
#include "host/model/mesh_weights.hpp"
#include "host/model/tiled_nodes.hpp"
#include "tests/support/compiled.hpp"
#include "tests/survey/rows.hpp"

namespace kilochain::test {
namespace {

/// What docs/survey.md states, in the log of a row's likelihood.
constexpr double mesh_error = 1e-4;

/// Values from 0.02 to 0.95 with errors from 0.0003 to 0.3. Some are exact, and some are limits.
Table surveyed_rows(int count) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform;
  std::vector<Numbers> rows;
  for (int i = 0; i < count; ++i) {
    const double x = 0.02 + 0.93 * uniform(random) * uniform(random);
    const double error = i % 11 == 0 ? 0 : 0.3 * std::pow(1e-3, uniform(random));
    rows.push_back({x, i % 13 == 0 ? 0 : -error, error * (0.5 + uniform(random)),
                    i % 7 == 0 ? i % 3 - 1.0 : 0, 1.0 + i % 2, x + 0.5});
  }
  return table_from({"x", "minus", "plus", "flag", "n", "top"}, rows);
}

/// Each row's log likelihood on the mesh, or NaN where it is left to the quadrature.
Numbers on_mesh(model::TableModel& model, const Points& point) {
  const model::MeshForm form = find_mesh_form(model.specification(), model.posterior()).value();
  const std::vector<int> rows = model::run_of_rows(0, model.selection().size(model::per_row));
  const PackedMesh packed = model::MeshWeights(form, model.constants()).of(rows);
  kernels::MeshSums<float, false> sums({packed.rows.data(), packed.terms.data(),
                                        packed.edges.data(),
                                        static_cast<int>(packed.edges.size()) - 1});
  model::Graph& graph = *form.density.graph;
  const model::Expr place = new_variable(graph);
  const model::Expr density = graph.substitute(form.density, [&](model::Expr x) {
    return x == form.leaves.place ? std::optional(place) : std::nullopt;
  });
  model::Interpreter here = model.at(point);
  here.set(place, model::Values::NullaryExpr(sums.nodes(), 1, [&](Eigen::Index node) {
             return static_cast<double>(sums.place(static_cast<int>(node)));
           }));
  for (int node = 0; node < sums.nodes(); ++node) {
    sums.set_density(node, static_cast<float>(here(density)(node)));
  }
  sums.complete(static_cast<float>(here(form.below)(0)), static_cast<float>(here(form.above)(0)));
  Numbers logs;
  for (const int row : rows) {
    kernels::PlainSum<float> sum;
    logs.push_back(sums.add(row, 1, sum) ? std::nan("") : sum.sum);
  }
  return logs;
}

/// The first point makes each population about as wide as the table. The others make it up to 50
/// times narrower, or far off, where the mesh must either hold or decline.
TEST(Mesh, HoldsOrDeclinesEachRow) {
  for (const std::string population :
       {"lognormal(m - 1.6, 0.8 * s)", "rayleigh(0.25 * s * exp(m))", "gamma(0.6 / s^2, 2 / s^2)",
        "beta(0.8 / s, 2 * exp(m) / s)", "student_t(3, 0.2 + m / 3, 0.2 * s)",
        "mixture([0.999, 0.001], normal(0.2, 0.3), lognormal(m - 1, s))",
        "mixture([0.5, 0.5], truncate(rayleigh(0.2 * s), 0.1, 0.6), cauchy(m, 0.3))"}) {
    for (const std::string& law :
         {"measured(" + population + ", minus, plus)",
          "truncate(measured(" + population + ", minus, plus), 0.01, top)"}) {
      const Interpreted model(
          "m ~ normal(0, 1)\ns ~ lognormal(0, 1)\nobserve x ~ censor(" + law + ", flag)",
          surveyed_rows(80));
      const Points points{{0, 0}, {0.3, -1}, {-0.5, -2}, {0.1, -4}, {2, -1}, {-1, 1}};
      const model::Values exact =
          model.model().at(points, 6)(model.model().posterior().pointwise[0]);
      for (Eigen::Index i = 0; i < points.rows(); ++i) {
        const Numbers found = on_mesh(model.model(), points.row(i));
        int held = 0;
        for (Eigen::Index row = 0; row < exact.cols(); ++row) {
          if (std::isnan(found[row])) continue;
          ++held;
          EXPECT_NEAR(found[row], exact(i, row), mesh_error) << law << ", " << i << ", " << row;
        }
        EXPECT_TRUE(i > 0 || held > 70) << law << " holds in " << held << " rows";
      }
    }
  }
}

TEST(Mesh, IsOnlyForOnePopulationUnderAFixedSurvey) {
  const auto has_mesh = [](const std::string& law) {
    const Interpreted model(with_one + "observe x ~ " + law, surveyed_rows(20));
    return find_mesh_form(model.model().specification(), model.model().posterior()).has_value();
  };
  EXPECT_TRUE(has_mesh("measured(lognormal(one, 1), plus) weight n"));
  EXPECT_FALSE(has_mesh("measured(normal(one, 1), plus)"));
  EXPECT_FALSE(has_mesh("measured(lognormal(one * n, 1), plus)"));
  EXPECT_FALSE(has_mesh("measured(lognormal(0, 1), one * plus)"));
  EXPECT_FALSE(has_mesh("truncate(measured(lognormal(0, 1), plus), 0, 1 + one)"));
  EXPECT_FALSE(has_mesh("selected(measured(lognormal(one, 1), plus), logistic(x))"));
}

// Neighbouring chains differ in which rows the mesh holds for.
TEST_P(EveryBackend, SharesRowsBetweenTheMeshAndTheQuadrature) {
  const Interpreted model(R"(m ~ normal(-1.5, 0.5)
s ~ lognormal(-1, 0.8)
observe x ~ censor(truncate(measured(lognormal(m, s), minus, plus), 0.01, top), flag) weight n
)",
                          surveyed_rows(150));
  const std::vector<Point> points = model.prior_draws(33);
  const Compiled compiled(GetParam(), model);
  const std::vector<Density> expected = model.at(points);
  for (const RowType type : {RowType::float64, RowType::float32}) {
    const std::vector<Density> found = compiled.at(points, type);
    for (std::size_t i = 0; i < points.size(); ++i) {
      expect_near(found[i], expected[i], type == RowType::float64 ? 1e-9 : 2e-4);
    }
  }
}

}  // namespace
}  // namespace kilochain::test
