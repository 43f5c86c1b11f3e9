#include "host/backend/host_device.hpp"

#include <cstring>
#include <new>

#include "kernels/population.hpp"

namespace kilochain {

std::shared_ptr<void> HostDevice::allocate(std::size_t bytes) {
  // Two cache lines, which are fetched together, so that threads share none.
  static constexpr std::align_val_t alignment{128};
  return {::operator new(bytes, alignment),
          [](void* address) { ::operator delete(address, alignment); }};
}

void HostDevice::zero(void* memory, std::size_t bytes) { std::memset(memory, 0, bytes); }

void HostDevice::upload(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

void HostDevice::download(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

void HostDevice::resample(const kernels::Resampling& step) { kernels::resample(thrust::seq, step); }

void HostDevice::pool(const kernels::Pooling& step) { kernels::pool(thrust::seq, step); }

}  // namespace kilochain
