// The compile cache: what it keeps, and how it survives damage, races and unsafe folders.
#include "host/backend/cache.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <thread>

#include "tests/report/scratch.hpp"

namespace kilochain {
namespace {

namespace fs = std::filesystem;

constexpr const char* variable = "KILOCHAIN_CACHE";

class Cache : public testing::Test {
 protected:
  Cache() {
    if (const char* value = std::getenv(variable)) saved_ = value;
    setenv(variable, folder.c_str(), 1);
  }
  ~Cache() override { saved_ ? setenv(variable, saved_->c_str(), 1) : unsetenv(variable); }

  /// Whether asking for the product made it be built.
  bool builds(const std::vector<std::string>& ingredients = {"source", "flags"}) const {
    bool built = false;
    const auto build = [&] {
      built = true;
      return product;
    };
    EXPECT_TRUE(cached(ingredients, build) == product);
    return built;
  }

  /// Each round begins with no entry.
  bool race() const {
    bool right = true;
    for (int round = 0; round < rounds; ++round) {
      right = cached({std::to_string(round)}, [&] { return product; }) == product && right;
    }
    return right;
  }

  void expect_whole_entries_and_no_drafts() const {
    EXPECT_EQ(std::ssize(scratch.list("cache")), rounds);
    for (int round = 0; round < rounds; ++round) EXPECT_FALSE(builds({std::to_string(round)}));
  }

  static constexpr int racers = 16;
  static constexpr int rounds = 8;
  const Scratch scratch;
  const fs::path folder = scratch / "cache";
  const std::string product = std::string(100'000, '\0') + "code\r\n";

 private:
  std::optional<std::string> saved_;
};

TEST_F(Cache, BuildsOnce) {
  EXPECT_TRUE(builds());
  EXPECT_FALSE(builds());
}

TEST_F(Cache, BuildsAgainForAnyChangeOfIngredients) {
  EXPECT_TRUE(builds({"source", "flags"}));
  EXPECT_TRUE(builds({"source", "flagz"}));
  EXPECT_TRUE(builds({"flags", "source"}));
  EXPECT_TRUE(builds({"sourcef", "lags"}));
  EXPECT_FALSE(builds({"source", "flags"}));
}

TEST_F(Cache, MendsADamagedEntry) {
  builds();
  const fs::path entry = folder / scratch.list("cache").at(0);
  const std::string whole = read_bytes(entry);
  for (const std::string& damaged : {std::string(), whole.substr(0, 10), whole.substr(0, 5000),
                                     whole.substr(0, whole.size() - 1), "x" + whole.substr(1)}) {
    ASSERT_TRUE(write_bytes(entry, damaged));
    EXPECT_TRUE(builds());
    EXPECT_FALSE(builds());
  }
}

TEST_F(Cache, KeepsNothingOfAFailedBuild) {
  EXPECT_THROW(cached({"source"}, []() -> std::string { throw std::runtime_error("failed"); }),
               std::runtime_error);
  EXPECT_TRUE(scratch.list("cache").empty());
}

TEST_F(Cache, MakesAPrivateFolder) {
  EXPECT_EQ(cache_folder(), folder);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
}

TEST_F(Cache, IgnoresAFolderThatOthersCanWriteTo) {
  builds();
  for (const fs::perms loose : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(folder, fs::perms::owner_all | loose);
    EXPECT_FALSE(cache_folder());
    EXPECT_TRUE(builds());
  }
}

TEST_F(Cache, WorksWithoutAFolder) {
  scratch.write("cache", "a file is in the way");
  EXPECT_TRUE(builds());
  EXPECT_TRUE(builds());
}

TEST_F(Cache, SurvivesARaceOfThreads) {
  std::latch start(racers);
  std::vector<std::jthread> threads(racers);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      start.arrive_and_wait();
      EXPECT_TRUE(race());
    });
  }
  threads.clear();
  expect_whole_entries_and_no_drafts();
}

TEST_F(Cache, SurvivesARaceOfProcesses) {
  std::vector<pid_t> children(racers);
  for (pid_t& child : children) {
    child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) _exit(race() ? 0 : 1);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  expect_whole_entries_and_no_drafts();
}

}  // namespace
}  // namespace kilochain
