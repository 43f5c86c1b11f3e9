// Finds the number of bins with the highest score, without trying those that are far out of reach.
#pragma once

#include <cstddef>
#include <vector>

#include "host/histogram/bin_score.hpp"

namespace kilochain::histogram {

struct BinSearch {
  std::vector<Trial> trials;  ///< ascending
  Trial best;                 ///< of equals, the one with the fewest bins
  bool complete = true;
};

/// The work, in lookups, after which a search gives up: some ten seconds of one core.
inline constexpr double bin_search_budget = 2e9;

/// Searches from 1 to `most` bins. The result does not depend on the thread count.
BinSearch search_bins(const BinScorer& scorer, std::size_t most, double budget = bin_search_budget);

BinSearch try_every_count(const BinScorer& scorer, std::size_t most);

}  // namespace kilochain::histogram
