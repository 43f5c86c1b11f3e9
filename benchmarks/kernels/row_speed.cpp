// Times the gradient of two normal components on one core, beside that core's arithmetic peak.
#include <fmt/format.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <vector>

#include "host/backend/host_module.hpp"
#include "tests/support/compiled.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/targets.hpp"

namespace kilochain::test {
namespace {

constexpr int rows = 100'000;
constexpr int chains = 256;
/// Counted in benchmarks/README.md.
constexpr double operations_per_row = 38;

/// Twelve independent chains of multiply-adds fill the arithmetic units, and fit in the registers.
constexpr const char* peak_unit = R"(#include "kernels/real_simd.hpp"
using namespace kilochain::kernels;
extern "C" [[gnu::visibility("default")]] double multiply_and_add(int steps, float x, float* out) {
  constexpr int count = 12;
  Pack<float> sums[count];
  KILOCHAIN_UNROLL for (int k = 0; k < count; ++k) sums[k] = x + k;
  for (int step = 0; step < steps; ++step) {
    KILOCHAIN_UNROLL for (int k = 0; k < count; ++k) sums[k] = sums[k] * x + x;
  }
  KILOCHAIN_UNROLL for (int k = 1; k < count; ++k) sums[0] += sums[k];
  store(out, sums[0]);
  return 2.0 * count * pack_lanes * steps;
}
)";

template <class Work>
double least_seconds(const Work& work) {
  double least = std::numeric_limits<double>::infinity();
  for (int repeat = 0; repeat < 20; ++repeat) {
    const auto began = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    least = std::min(least, taken.count());
  }
  return least;
}

double peak_operations_per_second() {
  const HostModule module(peak_unit);
  const auto multiply_and_add = module.function<double(int, float, float*)>("multiply_and_add");
  std::vector<float> lanes(64);
  double operations = 0;
  const double seconds =
      least_seconds([&] { operations = multiply_and_add(4'000'000, 0.5F, lanes.data()); });
  return operations / seconds;
}

double row_gradients_per_second(const Interpreted& model) {
  const Compiled compiled(Backend::cpu, model);
  const std::vector<Point> points(chains, {0, -1, 2, 0, 0});
  return double{rows} * chains / least_seconds([&] { compiled.at(points, RowType::float32); });
}

void print_speeds() {
  const tbb::global_control one_core(tbb::global_control::max_allowed_parallelism, 1);
  const Interpreted model(two_normals(),
                          table_of(draw_clusters({{rows / 2, -1, 1}, {rows / 2, 2, 1}})));
  fmt::print("| target | peak, GFLOP/s | row gradients a second | GFLOP/s | share of the peak |\n");
  fmt::print("|---|---|---|---|---|\n");
  for (const std::string& target : vector_targets()) {
    const ChosenTarget chosen(target);
    const double peak = peak_operations_per_second();
    const double gradients = row_gradients_per_second(model);
    const double reached = gradients * operations_per_row;
    fmt::print("| {} | {:.0f} | {:.2e} | {:.0f} | {:.0f}% |\n", target, peak / 1e9, gradients,
               reached / 1e9, 100 * reached / peak);
  }
}

}  // namespace
}  // namespace kilochain::test

int main() { kilochain::test::print_speeds(); }  // NOLINT(bugprone-exception-escape)
