// The part of a Device that is the same for all whose memory is the host's.
#pragma once

#include "host/backend/device.hpp"

namespace kilochain {

class HostDevice : public Device {
 public:
  std::shared_ptr<void> allocate(std::size_t bytes) override;
  void zero(void* memory, std::size_t bytes) override;
  void upload(void* to, const void* from, std::size_t bytes) override;
  void download(void* to, const void* from, std::size_t bytes) override;
  void resample(const kernels::Resampling& step) override;
  void pool(const kernels::Pooling& step) override;
};

}  // namespace kilochain
