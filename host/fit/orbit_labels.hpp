// Puts the draws of orbits and angles in the form in which they are summarised.
#pragma once

#include "host/model/table_model.hpp"

namespace kilochain {

/// Orders exchangeable orbits by period in each draw. If `priors_differ`, and they hold the orbits
/// in one order throughout, that order stays. Returns whether the orbits count as relabelled.
bool order_by_period(model::TableModel& model, bool priors_differ, model::ParameterValues& values);

/// Moves each draw of an angle by whole turns to within half a turn of the circular mean, which
/// lies from -pi to pi. Means, intervals and diagnostics are then those on the circle.
void unwrap_angles(const model::Specification& model, model::ParameterValues& values);

}  // namespace kilochain
