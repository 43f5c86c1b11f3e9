// Starts for a mixture of many components. Placed at random, K of them fall one on each of K
// clusters only K! / K^K of the time.
#pragma once

#include "host/model/interpreter.hpp"
#include "host/random.hpp"

namespace kilochain::model {

struct Seeds {
  Eigen::ArrayXd centres;
  Eigen::ArrayXd widths;  ///< zero for a cluster of one value
};

/// k-means on a random sample of the values, from the greedy form of k-means++ (Arthur and
/// Vassilvitskii 2007). The clusters are in random order.
Seeds seed_clusters(const Values& data, int count, RandomEngine& random);

}  // namespace kilochain::model
