// The global search: optimisers from the prior and from the data, and islands of tempered SMC.
// Each finds what the other misses: a needle has no volume, and a broad mode need have no height.
#pragma once

#include "host/inference/peaks.hpp"
#include "host/inference/precision.hpp"
#include "host/inference/tempering.hpp"

namespace kilochain {

struct Exploration {
  std::vector<Peak> peaks;  ///< heaviest first; at least one
  Labellings labellings;
  Islands islands;
  Precision precision;
  std::string doubt{};                     ///< why the search cannot vouch for itself, or ""
  std::vector<StudentComponent> plains{};  ///< see find_plains
  bool is_complete = false;                ///< whether the model's form rules out any other peak
};

/// `effort` multiplies the starts and the particles. Throws InputError if no start has a finite
/// density.
Exploration explore(Target& target, int effort = 1);

/// A component for each peak and each plain, and one for any mass that the islands found away from
/// them all.
Proposal fit_proposal(Target& target, const Exploration& found);

}  // namespace kilochain
