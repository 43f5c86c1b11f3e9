// The cells of events, which may have been rounded.
#pragma once

#include <optional>

#include "host/histogram/cells.hpp"

namespace kilochain::histogram {

/// A cell reaches halfway to its neighbours. The ends are the extreme values, unless there are
/// ties. Then the values are rounded, and stand for half a step more on either side.
/// `resolution` is that of BlocksOptions.
Cells<RateBlock> event_cells(const Axis& axis, std::optional<double> resolution, Blocks& result);

}  // namespace kilochain::histogram
