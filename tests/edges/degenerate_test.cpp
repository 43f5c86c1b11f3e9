// Degenerate data gives an answer or a reason, and never a hang or a NaN.
#include <cmath>

#include "tests/edges/runs.hpp"

namespace kilochain {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Degenerate = Runs;

/// Two groups, times a unit.
Numbers two_groups(double unit) {
  Numbers values;
  for (int i = 0; i < 30; ++i) values.push_back(unit * ((i % 3 == 0 ? 12 : 5) + std::sin(i * i)));
  return values;
}

TEST_F(Degenerate, DataGivesAnAnswerOrAReason) {
  scratch_.write("a.model", normal_model);
  scratch_.write("b.model", "m ~ normal(1, 2)\ns ~ half_normal(1)\nobserve x ~ normal(m, s)\n");
  Numbers one_apart(20, 2.5);
  one_apart.front() = 3.5;
  for (const Numbers& values :
       {Numbers{}, Numbers{NAN}, Numbers{1.5}, Numbers{1, 2}, Numbers(20, 2.5), Numbers(20, 0),
        one_apart, two_groups(1e299), two_groups(1e-300), Numbers{1e-300, 1, 2, 1e300},
        Numbers{-1.7e308, 0, 1.7e308}, Numbers{1, std::nextafter(1.0, 2.0)}}) {
    write_table(values);
    for (const char* command :
         {"fit t.csv a.model --ess 400 --criteria --loo", "compare t.csv a.model b.model --ess 400",
          "mixture t.csv --column x --ess 400 --components 3",
          "mixture t.csv --column x --ess 400 --log",
          "mixture t.csv --column x --ess 400 --error e",
          "mixture t.csv --column x --column y --ess 400", "blocks t.csv --column x",
          "blocks t.csv --column y --values x --error e", "knuth t.csv --column x"}) {
      SCOPED_TRACE(command + ("\n" + scratch_.read("t.csv")));
      const Outcome outcome = run(command);
      ASSERT_THAT(outcome.status, AnyOf(0, 2, 3)) << outcome.err;
      EXPECT_THAT(outcome.out, Not(ContainsRegex("[ -](nan|inf)[ \n]")));
      EXPECT_THAT(outcome.err, HasSubstr(outcome.status == 2   ? "t.csv"
                                         : outcome.status == 3 ? "warning: "
                                                               : ""));
    }
  }
}

TEST_F(Degenerate, RunsAreSavedWithNoNaN) {
  scratch_.write("a.model", normal_model);
  for (const auto& [values, command] : {std::pair{Numbers{1.5}, "fit t.csv a.model --ess 400"},
                                        {Numbers(20, 0), "fit t.csv a.model --ess 400"},
                                        {Numbers{1, 2}, "mixture t.csv --column x --components 3"},
                                        {Numbers{1, 2}, "knuth t.csv --column x"}}) {
    write_table(values);
    EXPECT_THAT(run(command + std::string(" --out run --overwrite")).status, AnyOf(0, 3))
        << command;
    EXPECT_THAT(scratch_.read("run/report.html"), AllOf(HasSubstr("<svg"), Not(HasSubstr("NaN"))));
  }
}

TEST_F(Degenerate, ValuesBeyondTheRangeOfTheirSquaresAreRefused) {
  for (const double unit : {1e160, 1e-300}) {
    write_table(two_groups(unit));
    EXPECT_THAT(run("mixture t.csv --column x").err,
                AllOf(HasSubstr("('x')"), HasSubstr("change its units")));
    EXPECT_EQ(run("mixture t.csv --column x --log").status, 0);
  }
}

TEST_F(Degenerate, PriorsInOtherUnitsDoNotPassForConverged) {
  scratch_.write("a.model", normal_model);
  write_table(two_groups(1e30));
  const Outcome outcome = run("fit t.csv a.model");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("units of the data"));
}

/// Around 1e-13 the density fits a float32, and its gradient does not.
TEST_F(Degenerate, UnitsChangeTheEvidenceByTheirJacobianAlone) {
  const auto fit_in = [&](double unit) {
    write_table(two_groups(unit), unit / 4);
    return json_of("mixture t.csv --column x --error e")["fits"]["2"];
  };
  const nlohmann::json plain = fit_in(1);
  for (const double unit : {1e-69, 1e-20, 1e-16, 1e-13, 1e-12, 1e-11, 1e13, 1e17, 1e68}) {
    SCOPED_TRACE(unit);
    expect_same_evidence(fit_in(unit), plain, 30 * std::log(unit));
  }
}

}  // namespace
}  // namespace kilochain
