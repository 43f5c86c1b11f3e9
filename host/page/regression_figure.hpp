// The figure of a quantity against its predictor.
#pragma once

#include "host/page/page.hpp"

namespace kilochain::page {

/// Adds nothing unless the fit is a regression on one predictor.
void add_regression_figure(Page& page, const Result& result);

}  // namespace kilochain::page
