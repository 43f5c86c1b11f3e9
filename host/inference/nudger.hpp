// The host's side of kernels/nudge.hpp.
#pragma once

#include "host/backend/buffer.hpp"
#include "host/inference/labellings.hpp"

namespace kilochain {

/// Nudges the members of one exchangeable set.
class Nudger {
 public:
  /// Takes the steps' scales from `draws`, which are in the folded region.
  Nudger(Device& device, const Labellings& labellings, std::size_t set, const Points& draws);

  const kernels::Members& view() const { return view_; }

 private:
  Buffer<int> coordinates_;
  Buffer<double> spreads_;
  Buffer<int> after_swap_;
  kernels::Members view_{};
};

}  // namespace kilochain
