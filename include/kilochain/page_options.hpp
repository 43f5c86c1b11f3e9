// What a report's figures of the posterior show.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace kilochain {

struct PageOptions {
  /// The parameters of the corner and rank plots; "mu" stands for all its elements.
  /// If there are none, a few of the sampled ones are chosen.
  std::vector<std::string> plot{};
  std::map<std::string, double> truth{};  ///< values to mark, by full name
};

}  // namespace kilochain
