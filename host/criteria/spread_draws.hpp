// A sample of a run's draws, as the model sees them.
#pragma once

#include <algorithm>
#include <vector>

#include "host/evidence/measure.hpp"

namespace kilochain {

/// At most `count` draws, evenly through the run, in the model's coordinates.
inline Points spread_draws(const SampledPosterior& posterior, Eigen::Index count) {
  const Draws& draws = posterior.draws;
  const Eigen::Index all = draws.positions.rows();
  std::vector<Eigen::Index> chosen(std::min(count, all));
  for (Eigen::Index i = 0; i < std::ssize(chosen); ++i) chosen[i] = i * all / std::ssize(chosen);
  return posterior.found.labellings.unfolded(draws.positions(chosen, Eigen::all),
                                             draws.labellings(chosen));
}

}  // namespace kilochain
