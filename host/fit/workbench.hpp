// What a job of many fits, or of many processes, lends to each fit through Options::workbench.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/backend/device.hpp"
#include "kilochain/fit.hpp"

namespace kilochain {

namespace checkpoint {
class Run;
}

namespace model {
class Translation;
}

namespace ranks {
class Ranks;
}

struct DeviceRequest {
  const std::string& source;
  const std::string& machine_code;
  bool gpu;
};

inline std::unique_ptr<Device> open_whole_device(const DeviceRequest& request) {
  return request.gpu ? open_cuda(request.source) : open_cpu(request.source, request.machine_code);
}

struct Workbench {
  std::function<std::unique_ptr<Device>(const DeviceRequest&)> open = open_whole_device;
  /// See model::translate.
  std::vector<std::shared_ptr<model::Translation>>* translations = nullptr;
  checkpoint::Run* run = nullptr;  ///< see `supervise`
  ranks::Ranks* ranks = nullptr;   ///< among which groups are shared
};

inline const Workbench& workbench_of(const Options& options) {
  static const Workbench plain;
  return options.workbench != nullptr ? *options.workbench : plain;
}

}  // namespace kilochain
