// Errors, limits and cuts in `mixture`.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "host/column/lookup.hpp"
#include "host/mixture/subject.hpp"
#include "tests/cli/program.hpp"

namespace kilochain {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Cells = std::vector<double>;

Table archive_table() {
  return {"t",
          {Column("r", Cells{1, 2, 3, 4, 5, 9}), Column("rerr1", Cells{0.1, 0.2, NAN, NAN, 0.1, 1}),
           Column("rerr2", Cells{-0.1, -0.3, NAN, NAN, -0.1, -1}),
           Column("rlim", Cells{0, 0, 1, 0, NAN, 0}), Column("p", Cells{3, 1, 4, 1, 5, 9}),
           Column("perr1", Cells(6, 0.5)), Column("perr2", Cells(6, -0.5))}};
}

std::string text_of(const Table& table, const MixtureRequest& request) {
  return mixture_model(table, request, 2).text;
}

TEST(Surveyed, AccountsForLimitsAndBlankErrors) {
  const MixtureRequest request{.columns = {"r"}, .errors = {"rerr2,rerr1"}, .log = true};
  EXPECT_THAT(Subject(archive_table(), request).notes,
              ElementsAre(HasSubstr("leaves out 1 row of the 6"), HasSubstr("a limit in 1 row")));
  const std::string text = text_of(archive_table(), request);
  EXPECT_THAT(text, HasSubstr("observe log(`r`) ~ censor(measured(mixture(w, normal("));
  EXPECT_THAT(text, HasSubstr("log1p(2 * abs(`rerr1`) / `r`) / 2), fill(`rlim`, 0))"));
  EXPECT_THAT(text_of(archive_table(), {.columns = {"p"}, .errors = {"perr2,perr1"}}),
              HasSubstr("), `perr2`)\n"));
}

TEST(Surveyed, KeepsEqualBarsOnALogarithmOnlyUnderACutAndWhileTheyAreSmall) {
  const auto with_error = [](const std::string& error, MixtureRange range) {
    return text_of(archive_table(),
                   {.columns = {"p"}, .errors = {error}, .ranges = {range}, .log = true});
  };
  EXPECT_THAT(with_error("0.1", {0.5, 20}), HasSubstr(", 0.1 / `p`)"));
  EXPECT_THAT(with_error("0.1", {}), HasSubstr("log1p("));
}

TEST(Surveyed, TakesErrorsThatAreNormalInTheColumnToItsLogarithmWithoutBias) {
  std::mt19937_64 random(2);
  std::normal_distribution<double> normal;
  Cells x;
  for (int i = 0; i < 4000; ++i)
    x.push_back(std::exp(0.15 * normal(random)) + 0.15 * normal(random));
  const Table table("t", {Column("x", x), Column("y", Cells(x.rbegin(), x.rend()))});
  const MixtureChoice choice =
      mixture(table, {.columns = {"x"}, .errors = {"0.15"}, .log = true, .fewest = 1, .most = 1});
  // With error / x as the sd of the logarithm, the mean is 10 sd too high.
  const Estimate& mean = choice.fits[0].result.components[0].arguments.at(0).estimate;
  EXPECT_NEAR(mean.mean, 0, 4 * mean.sd);
  const MixtureChoice both = mixture(
      table,
      {.columns = {"x", "y"}, .errors = {"0.15", "0.15"}, .log = true, .fewest = 1, .most = 1});
  for (const int axis : {0, 1}) {
    const Estimate& joint = both.fits[0].result.components[0].arguments.at(axis).estimate;
    EXPECT_NEAR(joint.mean, 0, 4 * joint.sd);
  }
}

TEST(Surveyed, TruncatesHalfAStepBeyondTheLastValueKept) {
  const auto with_cut = [](const std::string& test) {
    return text_of(archive_table().where(test), {.columns = {"p"}});
  };
  EXPECT_THAT(with_cut("p >= 3"), HasSubstr(", 2.5, inf)"));
  EXPECT_THAT(with_cut("p > 3 and p < 20"), HasSubstr(", 3.5, 20)"));
  EXPECT_THAT(with_cut("r < 9"), Not(HasSubstr("truncate")));
  EXPECT_THAT(Subject(archive_table().where("p != 4"), {.columns = {"p"}}).notes,
              Contains(HasSubstr("otherwise than by a range")));
}

TEST(Surveyed, NamesWhatIsWrongWithARequest) {
  const auto refuses = [](const MixtureRequest& request, const char* message) {
    EXPECT_THAT([&] { text_of(archive_table(), request); },
                testing::ThrowsMessage<InputError>(HasSubstr(message)));
  };
  refuses({.columns = {"p", "r"}}, "select the rows where rlim == 0");
  refuses({.columns = {"p", "P"}}, "given twice");
  refuses({.columns = {"p", "r"}, .errors = {"perr1"}}, "once for each column");
  refuses({.columns = {"p"}, .errors = {"perr1,per2"}}, "did you mean 'perr2'");
  refuses({.columns = {"p"}, .ranges = {{4, 1}}}, "4..1 is empty");
  refuses({.columns = {"p", "r"}, .family = MixtureFamily::cauchy}, "the family is normal");
}

/// One group, of sd 1 in each column and correlation 0.8, seen through errors of 0.3 to 1.
Table blurred_table() {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  Cells x;
  Cells y;
  Cells errors;
  for (int i = 0; i < 1500; ++i) {
    const double truth = normal(random);
    errors.push_back(0.3 + 0.1 * (i % 8));
    x.push_back(truth + errors.back() * normal(random));
    y.push_back(0.8 * truth + 0.6 * normal(random) + errors.back() * normal(random));
  }
  return {"t", {Column("x", x), Column("y", y), Column("e", errors)}};
}

void expect_arguments(const MixtureChoice& choice, const Cells& truths) {
  ASSERT_TRUE(choice.trustworthy);
  EXPECT_THAT(choice.warnings, Contains(HasSubstr("truncated to 'x' from -1 up")));
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const Estimate& estimate = choice.fits[0].result.components[0].arguments.at(i).estimate;
    EXPECT_NEAR(estimate.mean, truths[i], 4 * estimate.sd);
    EXPECT_LT(estimate.sd, 0.1);
  }
}

TEST(Surveyed, RecoversThePopulationBehindErrorsAndCuts) {
  const Table table = blurred_table();
  const MixtureChoice one =
      mixture(table, {.columns = {"x"}, .errors = {"e"}, .ranges = {{-1}}, .fewest = 1, .most = 1});
  expect_arguments(one, {0, 1});
  const Rows& rows = one.fits[0].result.rows;
  const Table cut = table.where("x >= -1");
  ASSERT_EQ(rows.used.size(), cut.row_count());
  EXPECT_EQ(rows.used.back(), cut.original_row(cut.row_count() - 1));

  expect_arguments(
      mixture(cut, {.columns = {"x", "y"}, .errors = {"e", "e"}, .fewest = 1, .most = 1}),
      {0, 0, 1, 1, 0.8});
}

TEST(Surveyed, NamesACutOnTheSameQuantityInOtherUnits) {
  Table table = blurred_table();
  Cells twin;
  for (const double x : table.columns()[0].numbers())
    twin.push_back(std::round(1e3 * std::exp(-x)));
  table.add(Column("twin", twin));
  for (const char* test : {"y < 1", "x < 1", "twin > 0", "not missing(twin)"}) {
    EXPECT_FALSE(cut_twin_of(table.where(test), 0)) << test;
  }
  const MixtureChoice choice =
      mixture(table.where("twin < 2000"), {.columns = {"x"}, .fewest = 1, .most = 1});
  EXPECT_THAT(choice.fits[0].result.warnings, Contains(HasSubstr("so 'x' is cut too")));
}

TEST(Surveyed, ReadsRangesAsTheyAreTyped) {
  const Scratch scratch;
  scratch.write("t.csv", "x\n-2.5\n-2.4\n-2\n0.5\n7\n");
  const auto shown = [&](const std::string& range) {
    return run_script(scratch, "$KILOCHAIN mixture t.csv --column x --show-model --range " + range);
  };
  EXPECT_THAT(shown("-3..-1").out, HasSubstr(", -3, -1)"));
  EXPECT_THAT(shown("..1e1").out, HasSubstr(", -inf, 10)"));
  for (const char* bad : {"1-4", "1...4", "a..b", "nan..4"}) EXPECT_EQ(shown(bad).status, 2) << bad;
}

}  // namespace
}  // namespace kilochain
