// The program under kills, signals, a time limit and a full disk.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"

namespace kilochain {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Program : public testing::Test {
 protected:
  Program() {
    std::filesystem::create_directory_symlink(std::filesystem::absolute("data"), scratch / "data");
  }

  /// In `script`, "$@" is a command that fits the demo, and `checkpointed` waits for one at work.
  Outcome run(const std::string& script) const {
    return run_script(scratch, R"(
        set -- "$KILOCHAIN" fit data/planets.csv data/planets.model --json
        checkpointed() { while [ ! -e run/checkpoint.state ] && kill -0 $!; do sleep 0.01; done; }
        )" + script);
  }

  static json numbers_in(const std::string& summary) {
    json found = json::parse(summary);
    found.erase("seconds");
    return found;
  }

  Scratch scratch;
};

// benchmarks/kills.py is the long form. No moment is a wrong one for these kills.
TEST_F(Program, EndsTheSameAfterKills) {
  const Outcome resumed = run(R"(
      set -- "$@" --ess 60000 --out run --resume --checkpoint-every 0
      for pause in 0 0.01 0.02 0.04 0.08 0.16 0.32; do
        "$@" >/dev/null &
        [ -e run/checkpoint ] || checkpointed
        sleep $pause; kill -9 $!; wait $!
      done
      "$@")");
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(numbers_in(resumed.out), numbers_in(run(R"("$@" --ess 60000 --out whole)").out));
  EXPECT_EQ(scratch.read("run/rows.csv"), scratch.read("whole/rows.csv"));
  EXPECT_THAT(scratch.list("run"), testing::UnorderedElementsAreArray(scratch.list("whole")));
}

TEST_F(Program, CheckpointsAndStopsOnSigterm) {
  const Outcome stopped = run(R"(
      "$@" --ess 2e6 --out run --checkpoint-every 0 &
      checkpointed; kill -TERM $!; kill -TERM $!; wait $!)");
  EXPECT_EQ(stopped.status, 130);
  EXPECT_THAT(stopped.err, HasSubstr("--resume"));
  const Outcome again = run(R"("$@" --ess 2e6 --out run)");
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.err, HasSubstr("--resume"));
}

TEST_F(Program, MarksTheDrawsSoFarWhenTheTimeIsUp) {
  const Outcome outcome = run(R"(
      set -- "$@" --ess 2e6 --out run --resume --max-time 0:00:00.001
      while "$@"; status=$?; [ $status = 130 ]; do :; done
      exit $status)");
  ASSERT_EQ(outcome.status, 3) << outcome.err;
  const json found = json::parse(scratch.read("run/summary.json"));
  EXPECT_EQ(found["out_of_time"], true);
  EXPECT_EQ(found["interrupted"], true);
  EXPECT_EQ(found["converged"], false);
  EXPECT_GT(found["sampling"]["draws_per_chain"], 0);
}

TEST_F(Program, StopsAtAFullDiskAndResumesOnceThereIsRoom) {
  const Outcome full = run(R"(ulimit -f 1500; "$@" --ess 60000 --out run --checkpoint-every 0)");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write run/checkpoint"));
  EXPECT_EQ(numbers_in(run(R"("$@" --ess 60000 --out run --resume)").out),
            numbers_in(run(R"("$@" --ess 60000)").out));
}

TEST_F(Program, ResumesOverNoResultsButItsOwn) {
  const Outcome outcome = run(R"(mkdir run; echo mine >run/rows.csv; "$@" --out run --resume)");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(scratch.read("run/rows.csv"), "mine\n");
}

TEST_F(Program, RefusesBadOptions) {
  for (const char* options : {"--resume", "--max-time 0", "--max-time 1:30", "--max-time -1h",
                              "--max-time soon", "--out run --checkpoint-every nan"}) {
    EXPECT_EQ(run(std::string("\"$@\" ") + options).status, 2) << options;
  }
}

}  // namespace
}  // namespace kilochain
