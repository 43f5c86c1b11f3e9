// Figures of a fit of orbits.
#pragma once

#include "host/page/page.hpp"

namespace kilochain::page {

/// The velocities folded on each period, and the periodogram of the residuals, if there are any.
void add_orbit_figures(Page& page, const Predictions& predictions);

}  // namespace kilochain::page
