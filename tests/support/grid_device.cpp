#include "tests/support/grid_device.hpp"

#include "host/backend/host_device.hpp"
#include "host/backend/host_module.hpp"
#include "host/backend/nvrtc.hpp"
#include "kernels/batch_work.hpp"

namespace kilochain::test {
namespace {

using kernels::Chains;
using kernels::GridThread;

/// Runs every thread of a launch, those past the end too. A GPU promises no order, so this goes
/// backwards, where code that relies on one would fail.
template <class Function>
void for_each_thread(int count, int tiles, const Function& function) {
  const kernels::GridShape shape = kernels::grid_for(count, tiles);
  for (int tile = shape.tiles - 1; tile >= 0; --tile) {
    for (int block = shape.blocks - 1; block >= 0; --block) {
      for (int thread = kernels::grid_block_threads - 1; thread >= 0; --thread) {
        function(GridThread{block, thread, tile});
      }
    }
  }
}

class GridDevice final : public HostDevice {
 public:
  explicit GridDevice(const std::string& source) : module_(grid_unit(source)) {}

  std::string_view name() const override { return "grid"; }
  Geometry geometry() const override { return gpu_geometry; }

  void run(const Chains& chains, std::span<const kernels::Stage> stages,
           int /*rows_each*/) override {
    for (const kernels::Stage& stage : stages) {
      std::visit([&](const auto& chosen) { this->launch(chains, chosen); }, stage);
    }
  }

  void sum_memberships(const kernels::MembershipCall& call, int rows) override {
    launch_generated("kilochain_memberships", call, rows);
  }

  void sum_tiles(const kernels::DensityCall& call, int chains, int first, int end) override {
    launch_generated(call.single ? "kilochain_rows32" : "kilochain_rows64", call, chains,
                     end - first, first);
  }

  void add_tiles(const kernels::DensityCall& call, int chains) override {
    launch_generated("kilochain_finish", call, chains);
  }

  void launch_batch(const kernels::Batch& batch, bool generated) override {
    const int threads = batch.block_count * kernels::grid_block_threads;
    if (generated) {
      launch_generated("kilochain_batch", batch, threads);
    } else {
      for_each_thread(threads, 1, [&](GridThread thread) { perform(batch.thread(thread)); });
    }
  }

 private:
  template <class Stage>
  void launch(const Chains& chains, const Stage& stage) const {
    for_each_thread(chains.count, 1, [&](GridThread thread) {
      if (thread.index() < chains.count) stage.template run<double>(chains, thread.index());
    });
  }

  void launch(const Chains& chains, const kernels::Evaluate& stage) {
    const kernels::DensityCall& call = stage.call;
    launch_generated("kilochain_prepare", call, chains.count);
    if (!stage.rows) return;
    sum_tiles(call, chains.count, 0, call.tiles);
    add_tiles(call, chains.count);
  }

  template <class Call>
  void launch_generated(const char* name, const Call& call, int count, int tiles = 1,
                        int first_tile = 0) const {
    auto* kernel = module_.function<void(const Call&, int, GridThread)>(name);
    for_each_thread(count, tiles, [&](GridThread thread) {
      thread.tile += first_tile;
      kernel(call, count, thread);
    });
  }

  HostModule module_;
};

}  // namespace

std::unique_ptr<Device> open_grid(const std::string& source) {
  return std::make_unique<GridDevice>(source);
}

}  // namespace kilochain::test
