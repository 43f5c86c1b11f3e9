// What a search finds, and the first proposal that follows from it.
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

/// For a search that measures one peak and no evidence. The precision is checked at `typical`
/// points.
Exploration around_one_peak(Target& target, const Ellipsoid& shape, double height,
                            Evaluated particles, Points typical);

/// A component for each peak and each plain, and one for any mass that the islands found away from
/// them all.
Proposal fit_proposal(Target& target, const Exploration& found);

}  // namespace kilochain
