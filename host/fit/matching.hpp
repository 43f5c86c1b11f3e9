// Matches the members of each draw to labels, by numbers that describe them.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace kilochain {

/// For each draw (a row), which member each label stands for.
using Assignment = Eigen::ArrayXXi;
/// [feature](draw, member). The first is the one that labels are ordered by.
using Features = std::vector<Eigen::ArrayXXd>;

Assignment own_labels(Eigen::Index draws, Eigen::Index components);

/// The order of one feature, if that alone leaves no doubt about any label.
std::optional<Assignment> clear_order(Eigen::ArrayXXd feature);

/// Brings each draw near a pivot, the mean of the matched draws, in units of their sds.
Assignment match_to_pivot(Features features);

}  // namespace kilochain
