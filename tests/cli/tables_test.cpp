// Selecting, joining and describing tables from the command line.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"

namespace kilochain {
namespace {

using testing::HasSubstr;

class CliTables : public testing::Test {
 protected:
  CliTables() {
    scratch.write("table.csv", "id,x,unused\n9007199254740993,1,0\n2,2,0\n3,,0\n4,3,0\n5,x,0\n");
    scratch.write("ages.csv", "id,age\n9007199254740993,7\n3,8\n4,9\n5,1\n6,1\n");
    scratch.write("mean.model", "mu ~ normal(0, 1)\nobserve x ~ normal(mu, 1)\n");
  }

  Outcome run(const std::string& arguments) const {
    return run_script(scratch, "\"$KILOCHAIN\" " + arguments + " --join ages.csv --on id");
  }

  Scratch scratch;
};

TEST_F(CliTables, EveryCommandCountsTheRowsLeftOut) {
  for (const std::string command :
       {"fit table.csv mean.model", "compare table.csv mean.model ./mean.model",
        "blocks table.csv --column x", "knuth table.csv --column x", "columns table.csv"}) {
    const Outcome outcome = run(command + " --where 'age > 5' --json");
    const auto rows = nlohmann::json::parse(outcome.out).at("rows");
    EXPECT_EQ(rows.at("left_out"), 2) << command;
    EXPECT_EQ(rows.at("joins").at(0).at("unmatched"), 1) << command;
  }
}

TEST_F(CliTables, RowsAndLinesAreThoseOfTheWholeTable) {
  EXPECT_THAT(run("fit table.csv mean.model --where 'age > 5' --out out").out,
              HasSubstr("2 rows left out by the test age > 5"));
  EXPECT_EQ(scratch.read("out/rows.csv"), "row,id\n0,\"9007199254740993\"\n3,\"4\"\n");
  const Outcome refused = run("fit table.csv mean.model --where 'age < 5'");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("table.csv:6: column 2 ('x')"));
}

}  // namespace
}  // namespace kilochain
