// Runs many small fits on one GPU at once.
//
// A small fit is a few thousand short steps on a few dozen chains, so alone it would leave the card
// idle and pay for every launch. Here each fit has a host thread and a Device that only records its
// steps, until it needs a download. One more thread then launches the next step of every waiting
// fit together: one launch for the densities, and one for all else. Blocks of different fits share
// nothing, so no result depends on which fits meet.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "host/backend/device.hpp"

namespace kilochain {

/// As few chains as on the CPU, since the other fits fill the card.
inline constexpr Geometry packed_geometry{64, 64, 1, 256, 1 << 14, false};

/// Generated code whose only kernel is the one for batches.
inline std::string batch_source(const std::string& source) {
  return "#define KILOCHAIN_BATCHES\n" + source;
}

/// A failure of the device or its compiler, which is no fault of the fit that meets it.
class DeviceFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Packer {
 public:
  /// `card` holds a `batch_source`.
  explicit Packer(std::unique_ptr<Device> card);
  ~Packer();
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;

  /// For one fit, on any thread. It must be destroyed before the packer.
  std::unique_ptr<Device> open();

 private:
  struct Program;
  class Recorder;
  class Round;

  /// Returns when all its steps are done.
  void run(Program& program);
  void launch_rounds();

  std::unique_ptr<Device> card_;
  std::mutex queueing_;
  std::condition_variable arrival_;
  std::vector<Program*> arrived_;
  bool closing_ = false;
  std::thread launcher_;
};

}  // namespace kilochain
