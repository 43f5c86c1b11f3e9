// Stands in for the GPU in a build without the CUDA Toolkit.
#include <stdexcept>

#include "host/backend/device.hpp"

namespace kilochain {

std::string why_no_cuda() {
  return "this program was built without the CUDA Toolkit (12.8 or later)";
}

std::unique_ptr<Device> open_cuda(const std::string& /*source*/) {
  throw std::logic_error(why_no_cuda());
}

std::unique_ptr<Device> open_cuda_batches(const std::string& source) { return open_cuda(source); }

void choose_gpu(int /*number*/) {}

}  // namespace kilochain
