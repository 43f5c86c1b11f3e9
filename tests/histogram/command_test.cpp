// The commands that need no model: blocks, knuth and reject.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"

namespace kilochain {
namespace {

using testing::HasSubstr;

class Command : public testing::Test {
 protected:
  Outcome run(const std::string& arguments) const {
    return run_script(scratch,
                      R"(printf 't,n,e,note\n0,5,1,a\n1,7,1,b\n2,,1,c\n3,90,1,d\n4,90,1,e\n')"
                      " >t.csv && \"$KILOCHAIN\" " +
                          arguments);
  }

  nlohmann::json json_of(const std::string& arguments) const {
    const Outcome outcome = run(arguments + " --json");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  void expect_refusal(const std::string& arguments, const std::string& words) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }

  Scratch scratch;
};

TEST_F(Command, BlocksTakesEachKindOfData) {
  EXPECT_EQ(json_of("blocks t.csv --column t")["counts"].dump(), "[5]");
  const auto counts = json_of("blocks t.csv --column t --counts n");
  EXPECT_EQ(counts["edges"].dump(), "[-0.5,2.0,4.5]");
  EXPECT_EQ(counts["counts"].dump(), "[12,180]");
  EXPECT_EQ(counts["rows"]["blank"]["n"], 1);
  const auto levels = json_of("blocks t.csv --column t --values n --error e --penalty 0.5");
  EXPECT_EQ(levels["heights"].dump(), "[5.0,7.0,90.0]");
  EXPECT_TRUE(levels["p0"].is_null());
  EXPECT_THAT(run("blocks t.csv --column t --counts n").out,
              testing::AllOf(HasSubstr("1 skipped"), HasSubstr("2 blocks of constant rate")));
}

TEST_F(Command, KnuthPrintsAndSaves) {
  const auto json = json_of("knuth t.csv --column n --out saved");
  EXPECT_EQ(json["edges"].front(), 5);
  EXPECT_EQ(json["edges"].back(), 90);
  EXPECT_EQ(json["tied"], 1);
  EXPECT_EQ(nlohmann::json::parse(scratch.read("saved/summary.json"))["counts"], json["counts"]);
  EXPECT_THAT(run("knuth t.csv --column n").out, HasSubstr("repeats an earlier value in 1 row"));
}

TEST_F(Command, RejectPrintsAndSavesItsDraws) {
  const std::string beta = "reject --target 'beta(4, 1)' --proposal 'uniform(0, 1)' --tries 2e4";
  const auto json = json_of(beta + " --out saved");
  EXPECT_EQ(json["tries"], 20'000);
  EXPECT_EQ(json["bound"], 4);
  EXPECT_EQ(std::ranges::count(scratch.read("saved/draws.csv"), '\n') - 1, json["accepted"]);
  const Outcome none = run(beta + " --bound 1e14 --json");
  EXPECT_EQ(none.status, 3);
  EXPECT_TRUE(nlohmann::json::parse(none.out)["mean"].is_null());
  expect_refusal(beta + " --bound 3.99", "too small");
}

TEST_F(Command, NamesThePlaceOfAFault) {
  expect_refusal("blocks t.csv --column note", "t.csv:2: column 4 ('note')");
  expect_refusal("knuth t.csv --column noet", "did you mean 'note'?");
  expect_refusal("blocks t.csv --column t --values n --error t", "t.csv:2: column 1 ('t')");
  expect_refusal("blocks t.csv --column t --p0 1", "p0");
  expect_refusal("blocks t.csv --column t --p0 0.1 --penalty 3", "penalty");
}

}  // namespace
}  // namespace kilochain
