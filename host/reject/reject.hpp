// Rejection sampling, on whatever device it is given.
#pragma once

#include "host/fit/pipeline.hpp"
#include "kilochain/reject.hpp"

namespace kilochain {

Rejection reject_on(const OpenDevice& open_device, const RejectRequest& request,
                    const Options& options);

}  // namespace kilochain
