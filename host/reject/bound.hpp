// The greatest value of the target's density over the proposal's.
#pragma once

#include "host/reject/ratio.hpp"

namespace kilochain::rejection {

struct Peak {
  double at;
  double log_ratio;
};

/// Throws InputError if the ratio has no bound that could be of use.
Peak find_peak(const Ratio& ratio);

}  // namespace kilochain::rejection
