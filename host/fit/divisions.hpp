// Finds where a fitted mixture changes from one component to the next, and where its density dips.
#pragma once

#include <optional>
#include <vector>

#include "host/fit/relabel.hpp"
#include "kilochain/result.hpp"

namespace kilochain {

/// Scans the average of a few draws across the data's range, then locates what that shows in each
/// of `draws`. Keeps what at least half of them have. `components` only guide the scan.
std::optional<Divisions> find_divisions(model::TableModel& model,
                                        const model::ParameterValues& draws,
                                        const Assignment& assignment,
                                        const std::vector<Component>& components);

}  // namespace kilochain
