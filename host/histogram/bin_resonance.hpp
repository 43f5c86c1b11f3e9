// The numbers of bins whose edges keep time with the data.
#pragma once

#include <cstddef>
#include <vector>

#include "host/histogram/bin_score.hpp"

namespace kilochain::histogram {

/// Those strictly between `low` and `high` whose scores should stand out most from their
/// neighbours'; at most `how_many`, in no order.
std::vector<std::size_t> resonant_counts(const BinScorer& scorer, std::size_t low, std::size_t high,
                                         std::size_t how_many);

}  // namespace kilochain::histogram
