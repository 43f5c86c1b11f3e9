// A mixture of lognormals is drawn along a logarithmic axis.
#pragma once

#include <optional>

#include "host/plot/chart.hpp"
#include "kilochain/result.hpp"

namespace kilochain::page {

/// The logarithms of the values, with their density. Nothing unless `observed` is the result's
/// reported mixture, and that is of lognormals.
std::optional<Observed> logarithms_of(const Observed& observed, const Result& result);

/// Gives a panel of those logarithms the values themselves along x.
plot::Panel on_log_axis(plot::Panel panel);

}  // namespace kilochain::page
