// --by on the command line, alone and under MPI.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"
#include "tests/groups/stars.hpp"

namespace kilochain {
namespace {

using nlohmann::ordered_json;
using testing::HasSubstr;

ordered_json without_timings(const std::string& text) {
  return ordered_json::parse(
      text, [](int, auto, const ordered_json& parsed) { return parsed != "seconds"; });
}

class ByCommand : public testing::Test {
 protected:
  ByCommand() {
    scratch.write("mean.model", mean::model);
    scratch.write("stars.csv", stars::csv(60));
  }

  Outcome run(const std::string& script) const {
    return run_script(scratch, R"(FIT="fit stars.csv mean.model --by star"; )" + script);
  }

  Scratch scratch;
};

TEST_F(ByCommand, PrintsAndSavesEachGroupWithTheWorstStatus) {
  scratch.write("stars.csv", stars::csv(2) + "\"=a,\"\"b\"\"\",oops\n-5,1\n");
  const Outcome outcome = run("$KILOCHAIN $FIT --json --out out");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("1 group had bad input"));
  EXPECT_EQ(outcome.out, scratch.read("out/summary.json"));
  const ordered_json groups = ordered_json::parse(outcome.out).at("groups");
  ASSERT_EQ(groups.size(), 4);
  EXPECT_EQ(groups["HD 1"]["rows"]["used"], 40);
  EXPECT_EQ(groups["HD 1"]["status"], 0);
  EXPECT_THAT(groups["=a,\"b\""]["error"], HasSubstr("stars.csv:45"));
  const std::string table = scratch.read("out/groups.csv");
  EXPECT_THAT(table, testing::StartsWith("star,status,rows,log_evidence,log_evidence_error,ess,"));
  EXPECT_THAT(table, HasSubstr("\n\"'=a,\"\"b\"\"\",bad input,1,,,"));
  EXPECT_THAT(table, HasSubstr("\n-5,done,1,"));
  EXPECT_THAT(run("$KILOCHAIN $FIT").out,
              HasSubstr("4 groups by 'star': 3 done, 1 with bad input"));
}

TEST_F(ByCommand, KeepsEarlierFilesUnlessToldOtherwise) {
  ASSERT_EQ(run("$KILOCHAIN $FIT --out out").status, 0);
  EXPECT_EQ(run("$KILOCHAIN $FIT --out out").status, 2);
  EXPECT_EQ(run("$KILOCHAIN $FIT --out other --labels 5").status, 2);
  EXPECT_THAT(run("$KILOCHAIN report out").err, HasSubstr("a run by groups has no page"));
}

TEST_F(ByCommand, OverwritesNothingIfNoGroupGivesAResult) {
  scratch.write("bad.model", "mu ~ normal(0, 1)\nobserve x ~ normal(mu, 0 * x)");
  ASSERT_EQ(run("$KILOCHAIN $FIT --out out && cp -r out before").status, 0);
  const Outcome bad = run("$KILOCHAIN fit stars.csv bad.model --by star --out out --overwrite");
  EXPECT_EQ(bad.status, 2);
  EXPECT_THAT(bad.err, HasSubstr("as they were"));
  EXPECT_EQ(run("diff -r out before").status, 0);
}

TEST_F(ByCommand, StopsInTimeWithTheGroupsSoFar) {
  const Outcome outcome = run("$KILOCHAIN $FIT --json --max-time 1e-6 --out out");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(ordered_json::parse(outcome.out)["out_of_time"], true);
  const Outcome next = run("$KILOCHAIN $FIT --json --max-time 1e-6 --out out --resume");
  EXPECT_GT(ordered_json::parse(next.out)["groups"].size(),
            ordered_json::parse(outcome.out)["groups"].size());
  EXPECT_EQ(run("$KILOCHAIN $FIT --out out --resume").status, 0);
}

class Mpi : public ByCommand {
 protected:
  void SetUp() override {
#ifdef KILOCHAIN_MPIEXEC
    setenv("MPIEXEC", KILOCHAIN_MPIEXEC, 1);
    // Open MPI's defaults refuse a container's user, and more ranks than cores.
    for (const char* name : {"OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
                             "OMPI_MCA_rmaps_base_oversubscribe"}) {
      setenv(name, "1", 1);
    }
#else
    ASSERT_EQ(std::getenv("KILOCHAIN_REQUIRE_MPI"), nullptr) << "MPI is required";
    GTEST_SKIP() << "built without MPI";
#endif
  }

  void expect_the_same_on_ranks(const std::string& arguments) const {
    const Outcome alone = run("$KILOCHAIN " + arguments);
    ASSERT_EQ(alone.status, 0) << alone.err;
    for (const int ranks : {1, 2, 4}) {
      const Outcome shared = run(fmt::format("$MPIEXEC -n {} $KILOCHAIN {}", ranks, arguments));
      ASSERT_EQ(shared.status, 0) << shared.err;
      EXPECT_EQ(without_timings(shared.out), without_timings(alone.out)) << ranks << " ranks";
    }
  }
};

TEST_F(Mpi, GroupsAreTheSameOnAnyNumberOfRanks) { expect_the_same_on_ranks("$FIT --json"); }

TEST_F(Mpi, ALongFitIsTheSameOnAnyNumberOfRanks) {
  std::string text = "x,night\n";
  for (int row = 0; row < 60'000; ++row) text += fmt::format("{},{}\n", std::sin(row), row % 3);
  scratch.write("long.csv", text);
  scratch.write("long.model", "mu[night] ~ normal(0, 1)\nobserve x ~ cauchy(mu[night], 1)");
  expect_the_same_on_ranks("fit long.csv long.model --ess 1000 --json");
}

TEST_F(Mpi, AnErrorIsToldOnce) {
  const Outcome outcome = run("$MPIEXEC -n 3 $KILOCHAIN fit stars.csv mean.model --by stra");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("did you mean 'star'"));
  EXPECT_EQ(outcome.err.find("did you"), outcome.err.rfind("did you"));
}

TEST_F(Mpi, RanksCannotShareAPipe) {
  const Outcome outcome =
      run("mkfifo pipe && $MPIEXEC -n 2 $KILOCHAIN fit pipe mean.model --by star");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("every rank must read"));
}

TEST_F(Mpi, RanksMustHaveTheSameCommandAndFiles) {
  const std::string two = "$MPIEXEC -n 1 $KILOCHAIN $FIT : -n 1 ";
  EXPECT_THAT(run(two + "$KILOCHAIN $FIT --seed 2").err, HasSubstr("another command"));
  EXPECT_EQ(run("KILOCHAIN_MPI=off " + two + "$KILOCHAIN $FIT --seed 2").status, 0);
  const std::string elsewhere = two + "-wdir $PWD/node $KILOCHAIN $FIT";
  EXPECT_THAT(run("mkdir node && " + elsewhere).err, HasSubstr("on rank 1: "));
  EXPECT_THAT(run("cp mean.model node && sed '$d' stars.csv > node/stars.csv && " + elsewhere).err,
              HasSubstr("differs between rank 0 and rank 1"));
}

TEST_F(Mpi, AKilledRankFailsTheJobWhichThenResumes) {
  scratch.write("stars.csv", stars::csv(1500));
  ASSERT_EQ(run("$KILOCHAIN $FIT --out whole").status, 0);
  const Outcome killed = run(R"(
    JOB="$KILOCHAIN $FIT --out broken --checkpoint-every 0 --threads 1"
    $MPIEXEC -n 1 $JOB : -n 1 sh -c "echo \$\$ > pid; exec $JOB" &
    while [ ! -e broken/checkpoint ] && kill -0 $!; do sleep 0.01; done
    kill -9 $(cat pid); wait $!)");
  EXPECT_NE(killed.status, 0);
  EXPECT_FALSE(exists(scratch / "broken/groups.csv"));
  const Outcome resumed = run("$MPIEXEC -n 3 $KILOCHAIN $FIT --out broken --resume");
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(scratch.read("broken/groups.csv"), scratch.read("whole/groups.csv"));
}

}  // namespace
}  // namespace kilochain
