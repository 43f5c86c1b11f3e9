#include "host/backend/host_device.hpp"

#include <cstring>
#include <memory>

#include "kernels/population.hpp"

namespace kilochain {

std::shared_ptr<void> HostDevice::allocate(std::size_t bytes) {
  // Two cache lines, which are fetched together, so that threads share none.
  constexpr std::size_t alignment = 128;
  // An aligned allocation would bypass malloc's quick lists, and a small fit makes hundreds.
  std::size_t room = bytes + alignment;
  const auto memory = std::make_shared_for_overwrite<char[]>(room);
  void* start = memory.get();
  return {memory, std::align(alignment, bytes, start, room)};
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
