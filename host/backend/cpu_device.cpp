// The CPU: packs of chains in SIMD registers, and units of them shared among threads.
#include "kernels/unit.hpp"  // first, so that the stages find the packs' functions

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "host/backend/host_device.hpp"
#include "host/backend/host_module.hpp"

namespace kilochain {
namespace {

using kernels::Chains;
using kernels::Evaluate;
using kernels::Stage;
using kernels::unit_chains;

/// Work is counted in rows times chains. Waking another thread is not worth less than this.
constexpr double least_shared_work = 1e5;
/// What a stage costs besides its rows, for each coordinate.
constexpr double work_per_coordinate = 20;

template <class Function>
void share_out(int tasks, double work, const Function& function) {
  if (work < least_shared_work) {
    for (int task = 0; task < tasks; ++task) function(task);
  } else {
    tbb::parallel_for(0, tasks, function);
  }
}

class CpuDevice final : public HostDevice {
 public:
  CpuDevice(const std::string& source, std::string_view machine_code)
      : module_(simd_unit(source), machine_code) {}

  std::string_view name() const override { return "cpu"; }
  Geometry geometry() const override { return cpu_geometry; }

  /// Either way each chain sees the same arithmetic, so the choice may depend on the threads.
  void run(const Chains& chains, std::span<const Stage> stages, int rows_each) override {
    const int units = chains.count / unit_chains;
    const int threads = tbb::this_task_arena::max_concurrency();
    double work = 0;
    bool tiled = false;
    for (const Stage& stage : stages) {
      const auto* evaluate = std::get_if<Evaluate>(&stage);
      work += (work_per_coordinate * chains.dimension + (evaluate != nullptr ? rows_each : 0)) *
              chains.count;
      tiled = tiled || (evaluate != nullptr && evaluate->call.tiles > 1);
    }
    if (tiled && units % threads != 0 && units < 4 * threads) {
      for (const Stage& stage : stages) run_by_tiles(chains, stage);
      return;
    }
    share_out(units, work, [&](int unit) {
      for (const Stage& stage : stages) run_unit(chains, stage, unit * unit_chains);
    });
  }

  void sum_memberships(const kernels::MembershipCall& call, int rows) override {
    share_out((rows + unit_chains - 1) / unit_chains, static_cast<double>(rows) * call.draws,
              [&](int unit) { memberships_(call, unit * unit_chains); });
  }

  void sum_tiles(const kernels::DensityCall& call, int chains, int first, int end) override {
    const int units = chains / unit_chains;
    tbb::parallel_for(0, units * (end - first), [&](int task) {
      rows(call)(call, task % units * unit_chains, first + task / units);
    });
  }

  void add_tiles(const kernels::DensityCall& call, int chains) override {
    for (int first = 0; first < chains; first += unit_chains) finish_(call, first, 0);
  }

 private:
  using Step = void(const kernels::DensityCall&, int first, int tile);

  void run_unit(const Chains& chains, const Stage& stage, int first) const {
    std::visit([&](const auto& chosen) { this->run_stage(chains, chosen, first); }, stage);
  }

  template <class Kernel>
  [[gnu::noinline]] void run_stage(const Chains& chains, const Kernel& stage, int first) const {
    kernels::for_each_pack(
        first, [&](int chain) { stage.template run<kernels::Pack<double>>(chains, chain); });
  }

  void run_stage(const Chains& /*chains*/, const Evaluate& stage, int first) const {
    prepare_(stage.call, first, 0);
    if (!stage.rows) return;
    for (int tile = 0; tile < stage.call.tiles; ++tile) rows(stage.call)(stage.call, first, tile);
    finish_(stage.call, first, 0);
  }

  void run_by_tiles(const Chains& chains, const Stage& stage) {
    const int units = chains.count / unit_chains;
    const auto* evaluate = std::get_if<Evaluate>(&stage);
    if (evaluate == nullptr || !evaluate->rows) {
      for (int unit = 0; unit < units; ++unit) run_unit(chains, stage, unit * unit_chains);
      return;
    }
    const kernels::DensityCall& call = evaluate->call;
    for (int unit = 0; unit < units; ++unit) prepare_(call, unit * unit_chains, 0);
    sum_tiles(call, chains.count, 0, call.tiles);
    add_tiles(call, chains.count);
  }

  Step* rows(const kernels::DensityCall& call) const { return call.single ? rows32_ : rows64_; }

  HostModule module_;
  Step* prepare_ = module_.function<Step>("kilochain_prepare");
  Step* rows32_ = module_.function<Step>("kilochain_rows32");
  Step* rows64_ = module_.function<Step>("kilochain_rows64");
  Step* finish_ = module_.function<Step>("kilochain_finish");
  void (*memberships_)(const kernels::MembershipCall&, int) =
      module_.function<void(const kernels::MembershipCall&, int)>("kilochain_memberships");
};

}  // namespace

std::unique_ptr<Device> open_cpu(const std::string& source, std::string_view machine_code) {
  return std::make_unique<CpuDevice>(source, machine_code);
}

}  // namespace kilochain
