// The summits from which a period search goes on: a best-first search over sets of periods.
#pragma once

#include <optional>
#include <vector>

#include "host/inference/climb.hpp"

namespace kilochain {

class SearchBases {
 public:
  void offer(const std::vector<Summit>& summits);
  /// The highest that has not been given yet, while that may still lead to a peak that matters.
  std::optional<Eigen::VectorXd> next();

 private:
  std::vector<Summit> waiting_;  ///< the highest last
  std::vector<double> given_;    ///< their heights, which tell them apart under any labelling
  int since_gain_ = 0;
};

}  // namespace kilochain
