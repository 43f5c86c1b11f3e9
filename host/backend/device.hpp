// Where a compiled density and the samplers' stages run. Inference sees no more of a device.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "kernels/stages.hpp"

namespace kilochain {

namespace kernels {
struct Batch;
}

/// How a kind of device likes its work divided. It never depends on thread counts or timings, so
/// that results do not either.
struct Geometry {
  int short_table_chains;
  int long_table_chains;
  int search_width;    ///< how many times more starts and particles it runs than a CPU
  int tile_rows;       ///< a tile should hold at least this many
  int parallel_tasks;  ///< chains times tiles need be no more than this
  bool shared;         ///< whether two host threads may use the device at once
};

inline constexpr Geometry cpu_geometry{64, 64, 1, 2048, 1 << 14, true};
inline constexpr Geometry gpu_geometry{4096, 2048, 8, 64, 1 << 18, false};

/// Calls take effect in order, and may return before the work is done; `download` waits for it.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::string_view name() const = 0;
  virtual Geometry geometry() const = 0;
  /// The cudaStream_t that all its work is queued on, if it has one.
  virtual void* stream() const { return nullptr; }

  /// How many more bytes it could allocate; nothing if its memory is the host's.
  virtual std::optional<std::size_t> spare_memory() const { return std::nullopt; }

  /// Not initialised. The memory must be released before the device is. If it is first filled by
  /// `upload`, no stage may write to it: checkpoints leave it out.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;

  /// `rows_each` is the work of one evaluation, in rows.
  virtual void run(const kernels::Chains& chains, std::span<const kernels::Stage> stages,
                   int rows_each) = 0;
  virtual void resample(const kernels::Resampling& step) = 0;
  virtual void pool(const kernels::Pooling& step) = 0;
  virtual void sum_memberships(const kernels::MembershipCall& call, int rows) = 0;
  /// The second and the third step of a density, apart, for ranks that share out its row tiles.
  virtual void sum_tiles(const kernels::DensityCall& /*call*/, int /*chains*/, int /*first*/,
                         int /*end*/) {
    throw std::logic_error("this device cannot share out row tiles");
  }
  virtual void add_tiles(const kernels::DensityCall& /*call*/, int /*chains*/) {
    throw std::logic_error("this device cannot share out row tiles");
  }
  /// For a Packer: one launch of the density's kernel, or else of the one for stages and chores.
  virtual void launch_batch(const kernels::Batch& /*batch*/, bool /*generated*/) {
    throw std::logic_error("this device cannot run batches");
  }
  /// Runs host code that, like a stage, leaves all its results in the device's memory.
  virtual void compute_on_host(const std::function<void()>& step) { step(); }
};

/// `source` defines the struct `Generated`; these compile it, or find it in the cache or in a
/// module's `machine_code`.
std::unique_ptr<Device> open_cpu(const std::string& source, std::string_view machine_code = {});
std::unique_ptr<Device> open_cuda(const std::string& source);
/// The same, but good only for a Packer.
std::unique_ptr<Device> open_cuda_batches(const std::string& source);

/// From now on the process uses this one of the visible GPUs, counting round if there are fewer,
/// in place of each thread's current one.
void choose_gpu(int number);

/// Why `open_cuda` cannot work here, or "" if it can.
std::string why_no_cuda();

}  // namespace kilochain
