// The curves to draw beside the accepted draws.
#pragma once

#include "host/reject/ratio.hpp"

namespace kilochain::rejection {

RejectionCurves curves_of(const Ratio& ratio, double bound);

}  // namespace kilochain::rejection
