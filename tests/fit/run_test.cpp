// How a run behaves: its repeatability, its interruption, and its account of what it could not use.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/backends.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Table short_table() { return table_of(draw_clusters({{300, -1, 1}, {200, 2, 0.7}})); }

/// Every draw, what is made of them, and the rows' probabilities.
Numbers numbers_of(const Result& result) {
  Numbers all(result.rows.probabilities.begin(), result.rows.probabilities.end());
  for (const Parameter& parameter : result.parameters) {
    all.insert(all.end(), parameter.draws.begin(), parameter.draws.end());
    all.insert(all.end(), {parameter.estimate.mean, parameter.estimate.sd,
                           parameter.diagnostics.ess_bulk, parameter.diagnostics.rhat});
  }
  return all;
}

void expect_same_on_any_threads(const Table& table, const std::string& model) {
  const auto on = [&](int threads) {
    Options options;
    options.threads = threads;
    options.ess = 1000;
    return numbers_of(fit_with(Backend::cpu, table, model, options));
  };
  const Numbers alone = on(1);
  EXPECT_TRUE(on(2) == alone);
  EXPECT_TRUE(on(5) == alone);
}

TEST(Threads, DoNotAffectAShortTable) { expect_same_on_any_threads(short_table(), two_normals()); }

TEST(Threads, DoNotAffectALongColumn) {
  expect_same_on_any_threads(table_of(draw_clusters({{6000, -1, 1}, {4000, 2, 0.7}})),
                             two_normals());
}

TEST(Threads, DoNotAffectATableOfSeveralTiles) {
  expect_same_on_any_threads(example_table(7001),
                             "a[g] ~ normal(1, 2)\nobserve x ~ normal(a[g], 0.5)");
}

TEST_P(EveryBackend, RepeatsItselfForOneSeedOnly) {
  const auto with = [&](std::uint64_t seed) {
    Options options;
    options.seed = seed;
    options.chains = 96;
    return numbers_of(fit_with(GetParam(), table_of({-1.5, 2}), two_unit_normals(), options));
  };
  const Numbers first = with(1);
  EXPECT_TRUE(with(1) == first);
  EXPECT_FALSE(with(1 + (1ULL << 32U)) == first);
}

Options stopping_at(std::string_view phase) {
  Options options;
  options.ess = 1e7;
  options.progress = [phase](const Progress& progress) { return progress.phase != phase; };
  return options;
}

TEST(Interruption, BeforeAnyDrawIsKeptThrows) {
  for (const std::string_view phase : {"compiling", "searching", "adapting"}) {
    EXPECT_THROW(fit(short_table(), {"model", two_normals()}, stopping_at(phase)), Interrupted);
  }
}

TEST(Interruption, WhileSamplingLeavesRealDrawsMarkedIncomplete) {
  const Result result = fit(short_table(), {"model", two_normals()}, stopping_at("sampling"));
  EXPECT_TRUE(result.interrupted);
  EXPECT_FALSE(result.converged);
  const Parameter& upper_mean = result.parameters.at(2);
  ASSERT_EQ(upper_mean.name, "mu[1]");
  ASSERT_FALSE(upper_mean.draws.empty());
  EXPECT_EQ(std::ssize(upper_mean.draws), result.sampling.chains * result.sampling.draws_per_chain);
  // Its posterior sd is 0.07, and an unwritten draw would be 0.
  EXPECT_TRUE(std::ranges::all_of(upper_mean.draws, [](double x) { return std::abs(x - 2) < 1; }));
}

TEST(Labels, AreLeftAsDrawnOnRequest) {
  Options options;
  options.relabel = false;
  const Result result = fit(short_table(), {"model", two_normals()}, options);
  EXPECT_FALSE(result.relabelled);
  const Numbers& first = result.parameters.at(1).draws;
  const auto count = static_cast<double>(first.size());
  const auto upper = std::ranges::count_if(first, [](double mu) { return mu > 0.5; });
  EXPECT_NEAR(static_cast<double>(upper) / count, 0.5, 5 * 0.5 / std::sqrt(count));
}

TEST(SkippedRows, AreReportedAndChangeNothingElse) {
  const Numbers x = draw_clusters({{30, -4, 0.5}, {20, 5, 0.3}});
  Numbers gappy = x;
  gappy.insert(gappy.begin() + 1, 2, std::nan(""));
  const Result result = fit(table_of(gappy), {"model", two_normals()});
  EXPECT_EQ(result.rows.skipped, 2U);
  EXPECT_EQ(result.rows.used.at(1), 3U);
  EXPECT_EQ(result.rows.blanks.at(0).name, "x");
  EXPECT_TRUE(numbers_of(result) == numbers_of(fit(table_of(x), {"model", two_normals()})));
}

TEST(ImpossibleData, IsAnErrorThatNamesTheStatementAndTheRow) {
  const Table table = table_of({0.5, 0.7, 3, 0.1});
  const ModelText model{"model", "top ~ uniform(1, 2)\nobserve x ~ uniform(0, top)"};
  EXPECT_THAT(
      [&] { fit(table, model); },
      testing::ThrowsMessage<InputError>(AllOf(
          HasSubstr("model:2:1"), HasSubstr("finite likelihood"), HasSubstr(table.place(2)))));
}

}  // namespace
}  // namespace kilochain::test
