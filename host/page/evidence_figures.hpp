// Figures that weigh models against each other.
#pragma once

#include "host/page/page.hpp"
#include "kilochain/compare.hpp"
#include "kilochain/mixture.hpp"

namespace kilochain::page {

/// The models' evidences, and for a sequential comparison the odds against the sample size.
void add_comparison_figures(Page& page, const Comparison& comparison);

/// The evidence against the number of components.
void add_counts_figure(Page& page, const MixtureChoice& choice);

}  // namespace kilochain::page
