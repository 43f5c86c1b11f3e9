// The program as its users meet it: arguments, streams, files and exit statuses.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "tests/cli/program.hpp"

namespace kilochain {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;
using testing::UnorderedElementsAre;

class Cli : public testing::Test {
 protected:
  Cli() {
    scratch.write("table.csv", "name,x\na,1\nb,2\nc,\nd,3\ne,4\n");
    scratch.write("mean.model", "mu ~ normal(0, 1)\nobserve x ~ normal(mu, 1)\n");
  }

  Outcome run(const std::string& arguments) const {
    return run_script(scratch, "\"$KILOCHAIN\" " + arguments);
  }
  Outcome fit(const std::string& options) const {
    return run("fit table.csv mean.model " + options);
  }
  json parameters(const std::string& options) const {
    return json::parse(fit("--json " + options).out).at("parameters");
  }

  Scratch scratch;
};

TEST_F(Cli, ExplainsItself) {
  for (const char* arguments : {"--help", "fit --help"}) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("kilochain fit data/planets.csv data/planets.model"));
  }
  EXPECT_THAT(run("--version").out, ContainsRegex("^kilochain [0-9]+\\.[0-9]+"));
}

TEST_F(Cli, RefusesIncompleteCommands) {
  for (const char* arguments :
       {"", "fir", "fit", "fit table.csv", "fit table.csv mean.model more"}) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("--help"));
  }
}

TEST_F(Cli, NamesABadOption) {
  for (const std::string option :
       {"--seed -1", "--seed 1.5", "--seed 99999999999999999999", "--ess 0", "--ess nan",
        "--ess many", "--threads 0", "--chains -32", "--device tpu", "--names a,,b", "--overwrite",
        "--unknown"}) {
    const Outcome outcome = fit(option);
    EXPECT_EQ(outcome.status, 2) << option;
    EXPECT_THAT(outcome.err, HasSubstr(option.substr(0, option.find(' '))));
  }
}

TEST_F(Cli, NamesThePlaceOfBadInput) {
  scratch.write("typo.model", "mu ~ normal(0, 1)\nobserve y ~ normal(mu, 1)\n");
  scratch.write("text.csv", "x\n1\n2\nthree\n4\n");
  for (const auto& [files, place] : {std::pair{"absent.csv mean.model", "absent.csv"},
                                     {"table.csv absent.model", "absent.model"},
                                     {"table.csv typo.model", "typo.model:2:"},
                                     {"text.csv mean.model", "text.csv:4"}}) {
    const Outcome outcome = run(std::string("fit --json ") + files);
    EXPECT_EQ(outcome.status, 2) << files;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(place));
  }
}

TEST_F(Cli, PrintsASummaryAndWritesNothing) {
  const Outcome outcome = fit("");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("4 rows used, 1 skipped"));
  EXPECT_THAT(outcome.out, HasSubstr("Converged"));
  EXPECT_EQ(outcome.err.find('\r'), std::string::npos) << "no progress bar away from a terminal";
  EXPECT_THAT(scratch.list(""),
              UnorderedElementsAre("table.csv", "mean.model", "stdout", "stderr"));
}

// Four unit-variance values that sum to 10, under a N(0, 1) prior, give N(2, 1/5).
TEST_F(Cli, PrintsJsonWithTheEffectiveSizeAskedFor) {
  const Outcome outcome = fit("--json --ess 9000 --device cpu --chains 96");
  EXPECT_EQ(outcome.status, 0);
  json found = json::parse(outcome.out);
  EXPECT_EQ(found["converged"], true);
  EXPECT_EQ(found["device"], "cpu");
  EXPECT_EQ(found["sampling"]["chains"], 96);
  json& mu = found["parameters"]["mu"];
  EXPECT_GE(mu["ess_bulk"].get<double>(), 9000);
  EXPECT_NEAR(mu["mean"].get<double>(), 2, 5 * std::sqrt(0.2 / 9000));
}

TEST_F(Cli, TheSeedDecidesTheNumbersAndTheThreadsDoNot) {
  EXPECT_EQ(parameters("--seed 10 --threads 1"), parameters("--seed 010 --threads 3"));
  EXPECT_NE(parameters("--seed 10"), parameters("--seed 11"));
}

TEST_F(Cli, NamesTheColumnsOfATableWithNoHeader) {
  scratch.write("bare.txt", "10 1\n20 2\n30 3\n");
  EXPECT_EQ(run("fit --names t,x bare.txt mean.model").status, 0);
}

TEST_F(Cli, WritesFilesAndKeepsEarlierOnes) {
  const Outcome first = fit("--json --out results");
  EXPECT_EQ(first.status, 0);
  EXPECT_EQ(scratch.read("results/rows.csv"), "row,name\n0,\"a\"\n1,\"b\"\n3,\"d\"\n4,\"e\"\n");

  const Outcome refused = fit("--seed 2 --out results");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--overwrite"));
  EXPECT_EQ(scratch.read("results/summary.json"), first.out);

  const Outcome replaced = fit("--seed 2 --json --out results --overwrite");
  EXPECT_EQ(scratch.read("results/summary.json"), replaced.out);
}

TEST_F(Cli, ChecksTheOutputFolderFirst) {
  const Outcome outcome = run("fit absent.csv mean.model --out table.csv/results");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("table.csv/results"));
}

TEST_F(Cli, FailsWhenStandardOutputIsFullButStillSaves) {
  const Outcome outcome = fit("--out results >/dev/full");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("standard output"));
  EXPECT_THAT(scratch.read("results/rows.csv"), StartsWith("row,"));
  EXPECT_EQ(run("--help >/dev/full").status, 1);
}

// Opening the named pipe waits for the program, so the signal comes after its handler is set.
// Whether it comes before or during the fit, the status is the same.
TEST_F(Cli, StopsOnCtrlC) {
  const Outcome outcome = run_script(scratch, R"(
      mkfifo pipe.csv
      "$KILOCHAIN" fit pipe.csv mean.model --json --ess 1e8 &
      cat table.csv >pipe.csv
      kill -INT $!
      wait $!)");
  EXPECT_EQ(outcome.status, 130);
  if (!outcome.out.empty()) {
    EXPECT_EQ(json::parse(outcome.out).at("interrupted"), true);
  }
}

TEST_F(Cli, FitsTheDemo) {
  std::filesystem::create_directory_symlink(std::filesystem::absolute("data"), scratch / "data");
  const Outcome outcome = run("fit data/planets.csv data/planets.model --out results");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  json found = json::parse(scratch.read("results/summary.json"));
  const std::string rows = scratch.read("results/rows.csv");
  EXPECT_THAT(rows, HasSubstr(",p0,p1,"));
  EXPECT_EQ(std::ranges::count(rows, '\n') - 1, found["rows"]["used"].get<int>());
  EXPECT_EQ(found["relabelled"], true);
  const Outcome as_drawn = run("fit data/planets.csv data/planets.model --json --no-relabel");
  EXPECT_EQ(json::parse(as_drawn.out).at("relabelled"), false);
}

}  // namespace
}  // namespace kilochain
