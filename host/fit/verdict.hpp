// Whether the diagnostics vouch for a run and, if not, why.
#pragma once

#include <string>
#include <vector>

#include "host/inference/converge.hpp"
#include "kilochain/result.hpp"

namespace kilochain {

struct Verdict {
  Assessment assessment;
  std::vector<std::string> faults;  ///< empty if the run converged
  std::vector<std::string> cautions;
};

Verdict judge(const std::vector<Parameter>& parameters, const Draws& draws,
              const Exploration& found, Target& target);

}  // namespace kilochain
