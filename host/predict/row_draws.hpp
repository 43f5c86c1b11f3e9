// One random value for each row and each draw of the parameters.
#pragma once

#include <cstdint>
#include <vector>

#include "host/predict/finished_run.hpp"

namespace kilochain {

/// All chains' first draws, then their second, and so on.
struct DrawSet {
  Eigen::Index chains;
  Eigen::Index per_chain;
  model::ParameterValues values;

  Eigen::Index count() const { return chains * per_chain; }
};

/// [chain][draw][row]: a component of the observed mixture, chosen with probability in proportion
/// to its weight times its density at the row. The chains come in whole blocks.
std::vector<std::uint8_t> draw_labels(const FinishedRun& run, std::size_t observation,
                                      const DrawSet& draws);

/// [chain][draw][row]: a new value from the observation's distribution.
std::vector<double> draw_observations(const FinishedRun& run, std::size_t observation,
                                      const DrawSet& draws, Stream stream);

}  // namespace kilochain
