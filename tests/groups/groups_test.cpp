// Fits by groups, through the C++ interface.
#include "kilochain/groups.hpp"

#include <gmock/gmock.h>

#include <map>

#include "host/fit/workbench.hpp"
#include "host/model/translation.hpp"
#include "tests/groups/stars.hpp"
#include "tests/report/scratch.hpp"
#include "tests/support/backends.hpp"

namespace kilochain {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const ModelText mean_model{"mean", mean::model};
const ModelText far_model{"far", "mu ~ normal(50, 10)\nobserve x ~ normal(mu, 1)\n"};

struct Collected {
  std::vector<Group> groups;
  By by{"star", [this](Group&& group) { groups.push_back(std::move(group)); }};

  double figure(std::size_t group, const std::string& name) const {
    for (const GroupFigure& each : groups.at(group).summary.figures) {
      if (each.name == name) return each.value;
    }
    throw std::out_of_range(name);
  }

  std::map<std::string, std::vector<double>> figures() const {
    std::map<std::string, std::vector<double>> all;
    for (const Group& group : groups) {
      for (const GroupFigure& each : group.summary.figures)
        all[group.summary.label].push_back(each.value);
    }
    return all;
  }
};

class GroupsOn : public test::EveryBackend {};

INSTANTIATE_TEST_SUITE_P(, GroupsOn, testing::Values(test::Backend::cpu, test::Backend::cuda),
                         testing::PrintToStringParamName());

TEST_P(GroupsOn, EachMatchesItsExactPosteriorAndEvidence) {
  Collected found;
  const auto device = GetParam() == test::Backend::cuda ? DeviceChoice::cuda : DeviceChoice::cpu;
  const GroupTally tally =
      fit_by(found.by, stars::table(stars::first(300)), mean_model, {.device = device});
  EXPECT_EQ(tally.done, 300);
  ASSERT_EQ(found.groups.size(), 300);
  for (int star = 0; star < 300; ++star) {
    const mean::Exact exact = mean::exact(stars::values(star));
    EXPECT_EQ(found.groups[star].summary.label, stars::label(star));
    EXPECT_EQ(found.groups[star].summary.rows, stars::values(star).size());
    EXPECT_NEAR(found.figure(star, "mu.mean"), exact.mean, mean::tolerance * exact.sd);
    EXPECT_NEAR(found.figure(star, "log_evidence"), exact.log_evidence,
                6 * found.figure(star, "log_evidence_error"));
  }
}

TEST(Groups, DoNotDependOnEachOtherOrOnThreads) {
  Collected all;
  Collected some;
  fit_by(all.by, stars::table(stars::first(40)), mean_model);
  fit_by(some.by, stars::table({31, 7, 12}), mean_model, {.threads = 1});
  ASSERT_EQ(some.groups.size(), 3);
  for (const auto& [label, figures] : some.figures()) EXPECT_EQ(figures, all.figures().at(label));
}

TEST(Groups, WithEqualRowsHaveDrawsOfTheirOwn) {
  Collected twins;
  fit_by(twins.by, stars::table({}, {{"a", "1"}, {"b", "1"}}), mean_model);
  EXPECT_NE(twins.figure(0, "mu.mean"), twins.figure(1, "mu.mean"));
}

TEST(Groups, KeepTheDrawsOfALoneFitWithTheirSeed) {
  Collected found;
  found.by.keep_results = true;
  fit_by(found.by, stars::table(stars::first(6)), mean_model, {.seed = 9});
  const Result alone = fit(stars::table({5}), mean_model, {.seed = group_seed(9, stars::label(5))});
  const auto& kept = std::get<Result>(found.groups.at(5).result);
  EXPECT_EQ(kept.parameters[0].draws, alone.parameters[0].draws);
  EXPECT_EQ(kept.rows.numbers().front(), 5);
}

TEST(Groups, ABadOneIsReportedAndTheRestGoOn) {
  Collected found;
  const Table table = stars::table({1, 2}, {{"typo", "1.2.3"}, {"empty", ""}, {"", "4"}});
  const GroupTally tally = fit_by(found.by, table, mean_model);
  EXPECT_EQ(tally.status(), GroupStatus::bad_input);
  EXPECT_THAT((std::array{tally.groups, tally.done, tally.bad_input, tally.blank_rows}),
              ElementsAre(4, 2, 2, 1));
  EXPECT_THAT(found.groups.at(0).summary.message, HasSubstr("row 0: column 2 ('x')"));
  EXPECT_THAT(found.groups.at(1).summary.message, HasSubstr("no row that the model can use"));
  EXPECT_THAT(tally.warnings, ElementsAre(HasSubstr("'typo'"), HasSubstr("blank in 1 row")));
}

TEST(Groups, AFaultThatAllShareIsOneError) {
  const Table table = stars::table({1, 2});
  EXPECT_THAT([&] { fit_by({"stra"}, table, mean_model); },
              ThrowsMessage<InputError>(HasSubstr("did you mean 'star'")));
  EXPECT_THROW(fit_by({"star"}, table, {"m", "mu ~ normal(0, 1)\nobserve y ~ normal(mu, 1)"}),
               InputError);
  EXPECT_THROW(fit_by({"star"}, table, mean_model, {.ess = 0}), InputError);
  EXPECT_THROW(compare_by({"star"}, table, {&mean_model, 1}), InputError);
  EXPECT_THROW(mixture_by({"star"}, table, {.columns = {"y"}}), InputError);
  EXPECT_THROW(mixture_by({"star"}, table, {.columns = {"x"}, .errors = {"y"}}), InputError);
  EXPECT_THAT([&] { fit_by({"star"}, stars::table({}, {{"", "1"}}), mean_model); },
              ThrowsMessage<InputError>(HasSubstr("no groups")));
}

TEST(Groups, AreComparedOneByOne) {
  Collected found;
  const std::array models{mean_model, far_model};
  compare_by(found.by, stars::table({4}, {{"high", "49"}, {"high", "50"}}), models);
  EXPECT_EQ(found.groups.at(0).summary.best, "far");
  EXPECT_EQ(found.groups.at(1).summary.best, "mean");
  EXPECT_NEAR(found.figure(1, "mean.log_evidence"), mean::exact(stars::values(4)).log_evidence,
              5 * found.figure(1, "mean.log_evidence_error"));
}

TEST(Groups, EachGetsItsOwnCountOfComponents) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (int i = 1; i < 60; ++i) {
    const double x = std::log(i / (60.0 - i));
    rows.emplace_back("single", std::to_string(x));
    rows.emplace_back("double", std::to_string(x + 40 * (i % 2)));
  }
  Collected found;
  mixture_by(found.by, stars::table({}, rows), {.columns = {"x"}, .fewest = 1, .most = 2});
  EXPECT_EQ(found.groups.at(0).summary.best, "1");
  EXPECT_EQ(found.groups.at(1).summary.best, "2");
}

TEST(Groups, ResumeWhereTheyStoppedAndRefuseAnotherRun) {
  const Scratch scratch;
  const Table table = stars::table(stars::first(600));
  fit_by({"star"}, table, mean_model, {.checkpoint = {scratch / "whole"}});

  Collected before;
  Options options{.progress = [&](const Progress&) { return before.groups.empty(); },
                  .checkpoint = {scratch / "broken"}};
  EXPECT_TRUE(fit_by(before.by, table, mean_model, options).interrupted);
  options.progress = {};
  EXPECT_THROW(fit_by({"star"}, table, mean_model, options), InputError);
  options.checkpoint.resume = true;
  EXPECT_THAT([&] { fit_by({"x"}, table, mean_model, options); },
              ThrowsMessage<InputError>(HasSubstr("--by was star and is now x")));
  Collected after;
  EXPECT_EQ(fit_by(after.by, table, mean_model, options).done, 600);
  // A group's JSON holds its timings, so it was not fitted again.
  EXPECT_EQ(after.groups.at(0).summary.json, before.groups.at(0).summary.json);
  EXPECT_EQ(scratch.read("broken/groups.csv"), scratch.read("whole/groups.csv"));
}

TEST(Translation, IsMadeOnceAndDoesNotGrow) {
  model::Translations kept;
  const Workbench workbench{.translations = &kept};
  const ModelText model = read_model("data/overlap.model");
  const Table table = read_table("data/overlap.csv");
  const Result plain = fit(table, model);
  std::vector<int> sizes;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const Result again = fit(table, model, {.workbench = &workbench});
    EXPECT_EQ(again.parameters[0].draws, plain.parameters[0].draws);
    sizes.push_back(kept.at(0)->model.graph->size());
  }
  EXPECT_EQ(kept.size(), 1);
  EXPECT_EQ(sizes[1], sizes[2]);
}

}  // namespace
}  // namespace kilochain
