#include "tests/support/backends.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <cstdlib>

#include "host/fit/pipeline.hpp"
#include "tests/support/grid_device.hpp"

namespace kilochain::test {

std::ostream& operator<<(std::ostream& out, Backend backend) {
  return out << (backend == Backend::cpu ? "cpu" : backend == Backend::grid ? "grid" : "cuda");
}

void EveryBackend::SetUp() {
  const std::string reason = GetParam() == Backend::cuda ? why_no_cuda() : "";
  if (reason.empty()) return;
  ASSERT_EQ(std::getenv("KILOCHAIN_REQUIRE_GPU"), nullptr) << "a GPU is required, but " << reason;
  GTEST_SKIP() << reason;
}

// The tests of the model alone link this file too.
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(EveryBackend);
INSTANTIATE_TEST_SUITE_P(, EveryBackend,
                         testing::Values(Backend::cpu, Backend::grid, Backend::cuda),
                         testing::PrintToStringParamName());

std::unique_ptr<Device> open_device(Backend backend, const std::string& source) {
  if (backend == Backend::grid) return open_grid(source);
  return backend == Backend::cpu ? open_cpu(source) : open_cuda(source);
}

Result fit_with(Backend backend, const Table& table, const std::string& model,
                const Options& options) {
  const int threads = options.threads > 0 ? options.threads : tbb::info::default_concurrency();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  const auto open = [&](const std::string& source, double) { return open_device(backend, source); };
  return tbb::task_arena(threads).execute(
      [&] { return fit_on(open, table, {"test.model", model}, options); });
}

}  // namespace kilochain::test
