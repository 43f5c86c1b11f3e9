// `kilochain compare`, and the criteria of `kilochain fit`, as a user runs them.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"
#include "tests/compare/conjugate.hpp"

namespace kilochain {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class CompareCommand : public testing::Test {
 protected:
  CompareCommand() {
    scratch.write("t.csv", "x\n0.1\n-0.4\n0.3\n");
    scratch.write("near.model", Conjugate{0}.text("").text);
    scratch.write("far.model", Conjugate{9}.text("").text);
  }

  Outcome run(const std::string& arguments) {
    return run_script(scratch, "\"$KILOCHAIN\" " + arguments);
  }

  Scratch scratch;
};

TEST_F(CompareCommand, PrintsTheWinnerAsTextAndJson) {
  const std::string command = "compare t.csv far.model near.model --sequential --loo";
  EXPECT_THAT(run(command).out, HasSubstr("near is favoured over far"));
  const Outcome outcome = run(command + " --json --out results");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(scratch.read("results/summary.json"), outcome.out);
  const json found = json::parse(outcome.out);
  EXPECT_EQ(found["best"], "near");
  EXPECT_EQ(found["verdict"], "very strong");
  EXPECT_EQ(found["models"][0]["name"], "far");
  EXPECT_EQ(found["models"][0]["bic"], found["models"][0]["fit"]["criteria"]["bic"]);
  EXPECT_EQ(found["sequential"]["steps"][2]["log_odds"], found["log_odds"]);
}

// Draws from the prior never come near these data, so that method leaves the evidence unresolved.
TEST_F(CompareCommand, NamesNoWinnerIfAnEvidenceIsUnresolved) {
  const Outcome outcome = run("compare t.csv far.model near.model --evidence prior --json");
  EXPECT_EQ(outcome.status, 3);
  const json found = json::parse(outcome.out);
  EXPECT_TRUE(found["best"].is_null());
  EXPECT_TRUE(found["log_odds"]["value"].is_null());
  EXPECT_TRUE(found["models"][1]["probability"].is_null());
  EXPECT_EQ(found["verdict"], "unresolved");
}

TEST_F(CompareCommand, RejectsBadUsage) {
  EXPECT_EQ(run("compare t.csv near.model").status, 2);
  EXPECT_EQ(run("compare t.csv near.model absent.model").status, 2);
  EXPECT_EQ(run("compare t.csv near.model far.model --evidence none").status, 2);
}

TEST_F(CompareCommand, FitPrintsCriteriaOnRequest) {
  const Outcome outcome = run("fit t.csv near.model --criteria --loo");
  EXPECT_THAT(outcome.out, HasSubstr("with 1 free parameter; AIC"));
  EXPECT_THAT(outcome.out, HasSubstr("Leave-one-out: elpd"));
}

}  // namespace
}  // namespace kilochain
