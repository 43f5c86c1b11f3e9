// Faults that users of other samplers have met, and that only a whole run can show.
#include <filesystem>

#include "tests/edges/runs.hpp"

namespace kilochain {
namespace {

using Pitfalls = Runs;

/// Losing or counting twice the 3! labellings would move it by 1.8.
TEST_F(Pitfalls, TheEvidenceDoesNotDependOnHowLabelsAreHandled) {
  write_table({-4.5, -3.7, -4.1, 0.3, -0.6, 0.1, 4.4, 3.2, 3.9});
  const auto write_model = [&](const char* means) {
    scratch_.write("a.model", fmt::format("w[3] ~ dirichlet(1)\nmu[3] ~ normal({}, 5)\n"
                                          "observe x ~ mixture(w, normal(mu, 1))\n",
                                          means));
  };
  write_model("[0, 0, 0]");
  const nlohmann::json relabelled = json_of("fit t.csv a.model");
  expect_same_evidence(json_of("fit t.csv a.model --no-relabel"), relabelled);
  expect_same_evidence(json_of("fit t.csv a.model --follow-priors"), relabelled);
  write_model("[-1e-6, 0, 1e-6]");  // now each chain carries its labelling
  expect_same_evidence(json_of("fit t.csv a.model"), relabelled);
}

TEST_F(Pitfalls, TablesOfAnyLengthShareOneCompilation) {
  scratch_.write("a.model", normal_model);
  Numbers values;
  for (const std::size_t rows : {3, 4, 16, 17, 64, 129, 200}) {
    while (values.size() < rows) values.push_back(std::sin(values.size()));
    write_table(values);
    ASSERT_EQ(
        run_script(scratch_, "KILOCHAIN_CACHE=$PWD/cache \"$KILOCHAIN\" fit t.csv a.model").status,
        0);
  }
  EXPECT_THAT(scratch_.list("cache"), testing::SizeIs(1));
}

TEST_F(Pitfalls, AnEpochKeepsTheDigitsThatItsErrorNeeds) {
  write_table({2459000.12345}, 0.00001);
  scratch_.write("a.model", "epoch ~ normal(2459000, 1)\nobserve x ~ normal(epoch, e)\n");
  const Outcome outcome = run("fit t.csv a.model --ess 20000 --out run");
  EXPECT_THAT(outcome.out, testing::ContainsRegex("epoch +2459000\\.123450"));
  EXPECT_THAT(scratch_.read("run/report.html"), testing::HasSubstr("2459000.123450"));
  const auto saved =
      nlohmann::json::parse(scratch_.read("run/summary.json"))["parameters"]["epoch"];
  EXPECT_NEAR(saved["mean"], 2459000.12345, 5 * saved["mcse"].get<double>());
}

TEST_F(Pitfalls, ALineWithNoScatterIsNamedAsTheCause) {
  write_table({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  scratch_.write("a.model",
                 "a ~ normal(0, 20)\nb ~ normal(0, 10)\ns ~ half_normal(1)\n"
                 "observe y ~ normal(a + b * x, s)\n");
  const Outcome outcome = run("fit t.csv a.model");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, testing::HasSubstr("fits 12 of 12 rows to 13 digits"));
}

/// With the columns swapped, the model declares its larger grouping first and not last.
TEST_F(Pitfalls, TheOrderOfGroupingsDoesNotMatter) {
  scratch_.write("a.model",
                 "u[g] ~ normal(0, 1)\nv[h] ~ normal(0, 1)\nobserve y ~ normal(u + v, 0.5)\n");
  std::string rows;
  for (int row = 0; row < 2400; ++row)
    rows += fmt::format("{},{},{}\n", row % 600, row % 7, std::sin(row % 600) + std::cos(row));
  scratch_.write("t.csv", "g,h,y\n" + rows);
  const nlohmann::json first = json_of("fit t.csv a.model");
  scratch_.write("t.csv", "h,g,y\n" + rows);
  const nlohmann::json last = json_of("fit t.csv a.model");
  expect_same_evidence(first, last);
  EXPECT_NEAR(first["sampling"]["jump_acceptance"], last["sampling"]["jump_acceptance"], 0.1);
}

}  // namespace
}  // namespace kilochain
