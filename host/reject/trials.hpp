// Runs the tries of rejection sampling on a device.
#pragma once

#include <vector>

#include "host/backend/device.hpp"
#include "host/reject/ratio.hpp"

namespace kilochain::rejection {

/// `device` holds the ratio's code, which reads `constants`. Fills in what `result` says of the
/// draws, under its bound. Throws InputError if they prove to be biased.
void run_trials(Device& device, const Ratio& ratio, const std::vector<double>& constants,
                const RejectRequest& request, const Options& options, Rejection& result);

}  // namespace kilochain::rejection
