// The GPU: one thread to a chain, and one launch to a stage, all on one stream.
#include <cuda_runtime.h>
#include <thrust/system/cuda/execution_policy.h>

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "host/backend/device.hpp"
#include "host/backend/nvrtc.hpp"
#include "host/backend/packer.hpp"
#include "kernels/batch_work.hpp"

namespace kilochain {
namespace {

using kernels::Chains;
using kernels::grid_block_threads;

void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA failed in ") + call + ": " +
                             cudaGetErrorString(status));
  }
}

#define KILOCHAIN_CUDA(call) check(call, #call)

/// The chains never fill a multiprocessor, so the compiler need not spill to fit more blocks on
/// one.
template <class Stage>
__global__ void __launch_bounds__(grid_block_threads, 1) run_stage(Stage stage, Chains chains) {
  if (const int chain = kernels::this_thread().index(); chain < chains.count) {
    stage.template run<double>(chains, chain);
  }
}

__global__ void __launch_bounds__(grid_block_threads) run_batch(kernels::Batch batch) {
  kernels::perform(batch.thread(kernels::this_thread()));
}

std::atomic<int> chosen_gpu = -1;

/// Makes the chosen GPU, if there is one, the thread's current one, and returns that.
int select_gpu() {
  int device = 0;
  if (chosen_gpu < 0) {
    KILOCHAIN_CUDA(cudaGetDevice(&device));
    return device;
  }
  int count = 0;
  KILOCHAIN_CUDA(cudaGetDeviceCount(&count));
  device = chosen_gpu % count;
  KILOCHAIN_CUDA(cudaSetDevice(device));
  return device;
}

dim3 blocks_for(int count, int tiles = 1) {
  const kernels::GridShape shape = kernels::grid_for(count, tiles);
  return {static_cast<unsigned>(shape.blocks), static_cast<unsigned>(shape.tiles)};
}

int current_architecture() {
  int device = 0;
  int major = 0;
  int minor = 0;
  KILOCHAIN_CUDA(cudaGetDevice(&device));
  KILOCHAIN_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  KILOCHAIN_CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  return 10 * major + minor;
}

/// The default pool hands freed memory back to the driver at every synchronisation; this keeps it.
cudaMemPool_t new_pool() {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  KILOCHAIN_CUDA(cudaGetDevice(&properties.location.id));
  cudaMemPool_t pool = nullptr;
  KILOCHAIN_CUDA(cudaMemPoolCreate(&pool, &properties));
  std::uint64_t threshold = UINT64_MAX;
  KILOCHAIN_CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  return pool;
}

/// Owns a handle. Releasing one can only fail after an earlier failure, which has been reported.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

class CudaDevice final : public Device {
 public:
  CudaDevice(const std::string& source, bool batches)
      : gpu_(select_gpu()),
        cubin_(cached_cubin(batches ? batch_source(source) : source, current_architecture())) {
    cudaStream_t stream = nullptr;
    KILOCHAIN_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_.reset(stream);
    pool_.reset(new_pool());
    cudaLibrary_t library = nullptr;
    KILOCHAIN_CUDA(
        cudaLibraryLoadData(&library, cubin_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    library_.reset(library);
    if (batches) {
      batch_ = kernel("kilochain_batch");
      return;
    }
    prepare_ = kernel("kilochain_prepare");
    rows32_ = kernel("kilochain_rows32");
    rows64_ = kernel("kilochain_rows64");
    finish_ = kernel("kilochain_finish");
    memberships_ = kernel("kilochain_memberships");
  }

  ~CudaDevice() override { cudaStreamSynchronize(stream_.get()); }

  std::string_view name() const override { return "cuda"; }
  Geometry geometry() const override { return gpu_geometry; }
  void* stream() const override { return queue(); }

  std::optional<std::size_t> spare_memory() const override {
    make_current();
    std::size_t free = 0;
    std::size_t total = 0;
    KILOCHAIN_CUDA(cudaMemGetInfo(&free, &total));
    std::uint64_t reserved = 0;
    std::uint64_t used = 0;
    KILOCHAIN_CUDA(
        cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrReservedMemCurrent, &reserved));
    KILOCHAIN_CUDA(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrUsedMemCurrent, &used));
    return free + reserved - used;
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    void* address = nullptr;
    KILOCHAIN_CUDA(cudaMallocFromPoolAsync(&address, bytes, pool_.get(), queue()));
    return {address, [on = queue()](void* held) { cudaFreeAsync(held, on); }};
  }

  void zero(void* memory, std::size_t bytes) override {
    KILOCHAIN_CUDA(cudaMemsetAsync(memory, 0, bytes, queue()));
  }

  /// The source is pageable, so it has been staged, and may be reused, when this returns.
  void upload(void* to, const void* from, std::size_t bytes) override {
    KILOCHAIN_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, queue()));
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    KILOCHAIN_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, queue()));
    KILOCHAIN_CUDA(cudaStreamSynchronize(queue()));
  }

  void run(const Chains& chains, std::span<const kernels::Stage> stages,
           int /*rows_each*/) override {
    for (const kernels::Stage& stage : stages) {
      std::visit([&](const auto& chosen) { this->launch(chains, chosen); }, stage);
    }
  }

  void resample(const kernels::Resampling& step) override {
    kernels::resample(thrust::cuda::par_nosync.on(queue()), step);
  }

  void pool(const kernels::Pooling& step) override {
    kernels::pool(thrust::cuda::par_nosync.on(queue()), step);
  }

  void sum_memberships(const kernels::MembershipCall& call, int rows) override {
    launch_generated(memberships_, call, rows);
  }

  void sum_tiles(const kernels::DensityCall& call, int chains, int first, int end) override {
    launch_generated(call.single ? rows32_ : rows64_, call, chains, end - first, first);
  }

  void add_tiles(const kernels::DensityCall& call, int chains) override {
    launch_generated(finish_, call, chains);
  }

  void launch_batch(const kernels::Batch& batch, bool generated) override {
    if (generated) {
      launch_generated(batch_, batch, batch.block_count * grid_block_threads);
      return;
    }
    run_batch<<<batch.block_count, grid_block_threads, 0, queue()>>>(batch);
    KILOCHAIN_CUDA(cudaGetLastError());
  }

 private:
  /// Each host thread has a current GPU of its own.
  void make_current() const {
    int current = 0;
    KILOCHAIN_CUDA(cudaGetDevice(&current));
    if (current != gpu_) KILOCHAIN_CUDA(cudaSetDevice(gpu_));
  }

  cudaStream_t queue() const {
    make_current();
    return stream_.get();
  }

  cudaKernel_t kernel(const char* name) const {
    cudaKernel_t found = nullptr;
    KILOCHAIN_CUDA(cudaLibraryGetKernel(&found, library_.get(), name));
    return found;
  }

  template <class Stage>
  void launch(const Chains& chains, const Stage& stage) {
    run_stage<<<blocks_for(chains.count), grid_block_threads, 0, queue()>>>(stage, chains);
    KILOCHAIN_CUDA(cudaGetLastError());
  }

  void launch(const Chains& chains, const kernels::Evaluate& stage) {
    const kernels::DensityCall& call = stage.call;
    launch_generated(prepare_, call, chains.count);
    if (!stage.rows) return;
    sum_tiles(call, chains.count, 0, call.tiles);
    add_tiles(call, chains.count);
  }

  template <class Call>
  void launch_generated(cudaKernel_t generated, Call call, int count, int tiles = 1,
                        int first_tile = 0) {
    void* arguments[] = {&call, &count, &first_tile};
    KILOCHAIN_CUDA(cudaLaunchKernel(static_cast<const void*>(generated), blocks_for(count, tiles),
                                    dim3(grid_block_threads), arguments, 0, queue()));
  }

  int gpu_;
  std::string cubin_;  ///< kernels are loaded from it lazily, so it outlives the library
  Owned<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
  Owned<cudaMemPool_t> pool_{nullptr, cudaMemPoolDestroy};
  Owned<cudaLibrary_t> library_{nullptr, cudaLibraryUnload};
  cudaKernel_t prepare_ = nullptr;
  cudaKernel_t rows32_ = nullptr;
  cudaKernel_t rows64_ = nullptr;
  cudaKernel_t finish_ = nullptr;
  cudaKernel_t memberships_ = nullptr;
  cudaKernel_t batch_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_cuda(const std::string& source) {
  return std::make_unique<CudaDevice>(source, false);
}

std::unique_ptr<Device> open_cuda_batches(const std::string& source) {
  return std::make_unique<CudaDevice>(source, true);
}

void choose_gpu(int number) { chosen_gpu = number; }

std::string why_no_cuda() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return "no NVIDIA driver is installed";
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    return cudaGetErrorString(status);
  }
  if (devices == 0) return "there is no NVIDIA GPU";
  if (chosen_gpu >= 0) cudaSetDevice(chosen_gpu % devices);  // a failure shows in the next call
  cudaFuncAttributes attributes{};
  if (const cudaError_t status = cudaFuncGetAttributes(&attributes, run_stage<kernels::Copy>);
      status != cudaSuccess) {
    cudaGetLastError();
    return cudaGetErrorString(status);
  }
  return why_no_nvrtc();
}

}  // namespace kilochain
