// One fit on several ranks. Rank 0 runs the samplers, and shares out each costly evaluation of the
// density by blocks of chains or by row tiles. Each chain sees the same arithmetic, in the same
// order, as it would on one rank.
#pragma once

#include <memory>

#include "host/fit/workbench.hpp"
#include "host/ranks/ranks.hpp"

namespace kilochain::ranks {

/// On rank 0, for one fit at a time. `threads` is that of Options, for every rank.
std::unique_ptr<Device> open_shared(Ranks& ranks, const DeviceRequest& request, int threads,
                                    const Workbench& own = {});

/// On the others. It ends only by the dismissal or an error.
void serve_evaluations(Ranks& ranks, const Workbench& own = {});

}  // namespace kilochain::ranks
