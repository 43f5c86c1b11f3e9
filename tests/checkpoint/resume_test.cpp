// A run that is stopped and resumed ends as an unbroken one does, and does no work twice.
#include <gmock/gmock.h>

#include <cmath>

#include "host/fit/workbench.hpp"
#include "kilochain/compare.hpp"
#include "kilochain/density.hpp"
#include "kilochain/mixture.hpp"
#include "tests/report/scratch.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

Table clusters() { return table_of(draw_clusters({{300, -1, 1}, {200, 2, 0.7}})); }

Numbers outcome_of(const Result& result) {
  Numbers all(result.rows.probabilities.begin(), result.rows.probabilities.end());
  for (const Parameter& parameter : result.parameters)
    all.insert(all.end(), parameter.draws.begin(), parameter.draws.end());
  all.push_back(result.log_evidence.value_or(LogEvidence{}).value.value_or(0));
  all.push_back(static_cast<double>(result.sampling.evaluations));
  return all;
}

Options resuming_in(const Scratch& scratch, Options options = {}) {
  options.checkpoint = {.folder = scratch / "run", .resume = true};
  return options;
}

/// Gives each attempt no time, so that it does one step's work. Unless all of that is kept, the
/// attempts never end.
template <class Call>
auto step_by_step(Options options, const Call& call) {
  const Scratch scratch;
  options = resuming_in(scratch, options);
  options.max_time = 1e-9;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    options.threads = 1 + attempt % 2;
    try {
      auto result = call(options);
      EXPECT_EQ(result.out_of_time, result.interrupted);
      if (result.interrupted) continue;
      EXPECT_GT(attempt, 5);
      EXPECT_THAT(scratch.list("run"), testing::ElementsAre("checkpoint"));
      return result;
    } catch (const Interrupted& stop) {
      EXPECT_THAT(stop.what(), HasSubstr("time limit"));
    }
  }
  throw std::runtime_error("the run makes no progress");
}

void expect_unbroken_outcome(const Table& table, const std::string& model, const Options& options) {
  const auto call = [&](const Options& given) { return fit(table, {"model", model}, given); };
  EXPECT_TRUE(outcome_of(step_by_step(options, call)) == outcome_of(call(options)));
}

TEST_P(EveryBackend, ResumesAFitFromEveryStep) {
  const Workbench workbench{
      [](const DeviceRequest& request) { return open_device(GetParam(), request.source); }};
  Options options;
  options.chains = 96;
  options.workbench = &workbench;
  expect_unbroken_outcome(table_of({-1.5, 2}), two_unit_normals(), options);
}

TEST(Resume, KeepsTheTreesOfNutsAndTheSearchForTheMaximum) {
  Options options;
  options.sampler = SamplerChoice::nuts;
  options.criteria = true;
  expect_unbroken_outcome(clusters(), two_normals(), options);
}

TEST(Resume, KeepsAFittedRule) {
  expect_unbroken_outcome(example_table(30001),
                          "a[g] ~ normal(1, 2)\nobserve x ~ normal(a[g], 0.5)", {});
}

TEST(Resume, KeepsTheFinishedModelsOfAComparison) {
  const std::vector<ModelText> models{{"wide", two_normals()}, {"tight", two_normals("[0, 0], 2")}};
  const auto call = [&](const Options& options) { return compare(clusters(), models, {options}); };
  const Comparison resumed = step_by_step({}, call);
  const Comparison unbroken = call({});
  EXPECT_EQ(resumed.log_odds.value, unbroken.log_odds.value);
  EXPECT_EQ(resumed.models[0].criteria.aic, unbroken.models[0].criteria.aic);
  EXPECT_TRUE(outcome_of(resumed.models[0].fit) == outcome_of(unbroken.models[0].fit));
}

TEST(Resume, KeepsTheFinishedCountsOfAMixture) {
  const MixtureRequest request{.columns = {"x"}, .fewest = 1, .most = 2};
  const auto call = [&](const Options& options) { return mixture(clusters(), request, options); };
  const MixtureChoice resumed = step_by_step({}, call);
  const MixtureChoice unbroken = call({});
  for (const std::size_t count : {0, 1})
    EXPECT_TRUE(outcome_of(resumed.fits.at(count).result) ==
                outcome_of(unbroken.fits[count].result));
}

const ModelText square{"square", "x[2] ~ uniform(-10, 10)"};

Likelihood bump_at(double centre, std::size_t& points) {
  return {.evaluate = [centre, &points](const Batch& batch) {
    points += batch.points;
    for (std::size_t i = 0; i < batch.points; ++i) {
      batch.log_likelihood[i] =
          -std::pow(batch.values[i] - centre, 2) - std::pow(batch.values[batch.stride + i], 2);
    }
  }};
}

TEST(Resume, AsksALikelihoodForNoPointTwiceButThoseThatIdentifyIt) {
  std::size_t unbroken_points = 0;
  const Result unbroken = fit(bump_at(1, unbroken_points), square);
  std::size_t points = 0;
  std::size_t attempts = 0;
  const Result resumed = step_by_step({}, [&](const Options& options) {
    ++attempts;
    return fit(bump_at(1, points), square, options);
  });
  EXPECT_TRUE(outcome_of(resumed) == outcome_of(unbroken));
  EXPECT_EQ(points, unbroken_points + 32 * attempts);
}

TEST(Resume, RefusesAnotherLikelihood) {
  const Scratch scratch;
  std::size_t points = 0;
  fit(bump_at(1, points), square, resuming_in(scratch));
  EXPECT_THAT([&] { fit(bump_at(1.01, points), square, resuming_in(scratch)); },
              ThrowsMessage<InputError>(HasSubstr("the likelihood function has changed")));
}

class Stopped : public testing::Test {
 protected:
  Stopped() {
    Options stopping = options;
    stopping.progress = [](const Progress& progress) { return progress.phase != "sampling"; };
    const Result result = fit(table, model, stopping);
    EXPECT_TRUE(result.interrupted);
    EXPECT_FALSE(result.out_of_time);
    EXPECT_THAT(result.warnings, Contains(HasSubstr("--resume")));
  }

  void expect_refusal(const std::string& words) const {
    const std::string before = scratch.read("run/checkpoint.state");
    EXPECT_THAT([&] { fit(table, model, options); }, ThrowsMessage<InputError>(HasSubstr(words)));
    EXPECT_EQ(scratch.read("run/checkpoint.state"), before);
  }

  void expect_same_as_unbroken() const {
    EXPECT_TRUE(outcome_of(fit(table, model, options)) == outcome_of(fit(table, model)));
  }

  Scratch scratch;
  Table table = clusters();
  ModelText model{"model", two_normals()};
  Options options = resuming_in(scratch);
};

TEST_F(Stopped, RefusesAnotherModel) {
  model.text = two_normals("[0, 0], 5.1");
  expect_refusal("the model has changed");
}

TEST_F(Stopped, RefusesOneChangedCell) {
  const auto cells = table.columns()[0].numbers();
  Numbers x(cells.begin(), cells.end());
  x[123] = std::nextafter(x[123], 9);
  table = table_of(x);
  expect_refusal("the table's column 'x' has changed");
}

TEST_F(Stopped, RefusesOtherOptionsByName) {
  options.seed = 2;
  options.relabel = false;
  expect_refusal("--seed was 1 and is now 2; --no-relabel was off and is now on");
}

TEST_F(Stopped, AllowsOtherNamesAndSpareColumns) {
  table = {"moved.csv", table.columns()};
  table.add(Column("spare", Numbers(table.row_count())));
  model.name = "renamed";
  expect_same_as_unbroken();
}

TEST_F(Stopped, IsReplacedOnlyOnRequest) {
  options.checkpoint.resume = false;
  expect_refusal("pass --resume");
  options.checkpoint.overwrite = true;
  expect_same_as_unbroken();
}

TEST_F(Stopped, StartsAgainIfTheStateIsDamaged) {
  const std::string state = scratch.read("run/checkpoint.state");
  scratch.write("run/checkpoint.state", state.substr(0, state.size() / 2));
  expect_same_as_unbroken();
}

TEST_F(Stopped, SaysSoIfTheTapeIsDamaged) {
  std::string tape = scratch.read("run/checkpoint.steps");
  tape[tape.size() / 2] ^= 1;
  scratch.write("run/checkpoint.steps", tape);
  EXPECT_THAT([&] { fit(table, model, options); },
              ThrowsMessage<std::runtime_error>(HasSubstr("damaged")));
}

TEST_F(Stopped, DoesNoWorkOnceFinished) {
  const Result first = fit(table, model, options);
  options.progress = [](const Progress& progress) { return progress.phase == "compiling"; };
  EXPECT_TRUE(outcome_of(fit(table, model, options)) == outcome_of(first));
}

}  // namespace
}  // namespace kilochain::test
