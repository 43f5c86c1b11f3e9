// Orders draws so that short runs of them have nearly the mean of all.
#pragma once

#include <Eigen/Core>

namespace kilochain {

/// Halves the draws again and again. Of each pair, the halves take one each, in whichever way keeps
/// their sums closer. A function that is nearly linear then has an error of about 1 / n over a
/// batch of n, in place of 1 / sqrt(n), and no draw is favoured for where it lies. `draws` are rows
/// of `points`, and are `batch` times a power of two.
Eigen::ArrayXi in_balanced_batches(const Eigen::MatrixXd& points, Eigen::ArrayXi draws,
                                   Eigen::Index batch);

}  // namespace kilochain
