// The C++ interface as an embedding program meets it: threads, callbacks, silence and memory.
#include <gmock/gmock.h>
#include <malloc.h>

#include <filesystem>
#include <latch>
#include <set>
#include <thread>

#include "kilochain/kilochain.hpp"
#include "tests/interfaces/mean.hpp"

namespace kilochain {
namespace {

using testing::Contains;
using testing::HasSubstr;

const ModelText mean_model{"mean", mean::model};

Table mean_table(int rows) { return {"values", {Column("x", mean::values(rows))}}; }

Options seeded(std::uint64_t seed) {
  Options options;
  options.seed = seed;
  return options;
}

struct CallersOwn {
  int code;
};

TEST(Cpp, FitsATableFromMemoryAndPrintsNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const Result result = fit(mean_table(20), mean_model);
  EXPECT_THROW(fit(mean_table(20), {"broken", "mu ~ normal(0,"}), InputError);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  const mean::Exact exact = mean::exact(mean::values(20));
  EXPECT_NEAR(result.parameters.at(0).estimate.mean, exact.mean, mean::tolerance * exact.sd);
  EXPECT_THAT(json_of(result), HasSubstr(R"("used": 20)"));
  EXPECT_THAT(text_of(result, mean_table(20)), HasSubstr("values: 20 rows used"));
}

TEST(Cpp, GivesEachThreadWhatItWouldGetAlone) {
  constexpr int callers = 6;
  const Table table = mean_table(50);
  // No other test uses this model, so the threads race to load it too.
  const ModelText model{"spread", "s ~ half_normal(5)\nobserve x ~ normal(0, s)"};
  std::vector<Result> together(callers);
  std::latch start(callers);
  std::vector<std::jthread> threads;
  for (int i = 0; i < callers; ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      together[i] = fit(table, model, seeded(i));
    });
  }
  threads.clear();
  for (int i = 0; i < callers; ++i) {
    EXPECT_EQ(together[i].parameters.at(0).draws, fit(table, model, seeded(i)).parameters[0].draws);
  }
}

TEST(Cpp, ReportsProgressOnTheCallersThread) {
  std::set<std::string> phases;
  Options options;
  options.progress = [&, caller = std::this_thread::get_id()](const Progress& progress) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_TRUE(progress.fraction >= 0 && progress.fraction <= 1);
    phases.emplace(progress.phase);
    return true;
  };
  EXPECT_TRUE(fit(mean_table(5000), mean_model, options).converged);
  EXPECT_THAT(phases, Contains("sampling"));
}

TEST(Cpp, StopsWhenAsked) {
  Options options;
  options.progress = [](const Progress& /*progress*/) { return false; };
  EXPECT_THROW(fit(mean_table(20), mean_model, options), Interrupted);

  options.ess = 1e7;
  int calls = 0;
  options.progress = [&](const Progress& now) { return now.phase != "sampling" || ++calls < 5; };
  const Result result = fit(mean_table(20), mean_model, options);
  EXPECT_TRUE(result.interrupted);
  EXPECT_FALSE(result.converged);
}

TEST(Cpp, PassesOnWhatAProgressCallbackThrows) {
  for (const std::string_view phase : {"compiling", "searching", "adapting", "sampling"}) {
    Options options;
    options.progress = [&](const Progress& now) {
      return now.phase == phase ? throw CallersOwn{42} : true;
    };
    EXPECT_THAT([&] { fit(mean_table(20), mean_model, options); },
                testing::Throws<CallersOwn>(testing::Field(&CallersOwn::code, 42)))
        << phase;
  }
}

/// benchmarks/interfaces measures the resident size over 10,000 fits. oneTBB has a heap of its own,
/// which only that shows.
TEST(Cpp, ManyFitsHoldNoMoreMemoryOrFiles) {
  const auto fit_tables = [] {
    Options options;
    options.ess = 200;
    options.threads = 1;
    for (int rows = 3; rows <= 200; ++rows) fit(mean_table(rows), mean_model, options);
  };
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  fit_tables();
  const std::size_t bytes = mallinfo2().uordblks;
  const auto files = open_files();
  fit_tables();
  // Freed blocks in a thread's cache count as in use, and come to at most 7 of each small size.
  EXPECT_LT(mallinfo2().uordblks, bytes + 230'000);
  EXPECT_EQ(open_files(), files);
}

}  // namespace
}  // namespace kilochain
