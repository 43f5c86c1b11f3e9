// Picks starts from many evaluated draws, by nearest-better clustering (Preuss 2010).
#pragma once

#include "host/inference/model.hpp"

namespace kilochain {

/// The `count` points that lie farthest from any higher point, with each coordinate measured by its
/// rank. The best draw in a small basin is one, however low it lies. The cost is quadratic.
Points local_bests(const Points& points, const Eigen::ArrayXd& heights, Eigen::Index count);

}  // namespace kilochain
