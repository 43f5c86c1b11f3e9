// The summaries of a choice among mixtures, for people and for programs.
#pragma once

#include <string>
#include <vector>

#include "kilochain/report.hpp"

namespace kilochain {

/// The last line of `text_of`, where counts were compared: which is favoured.
std::string mixture_verdict(const MixtureChoice& choice);

/// {"models": {count: text}}, for models of consecutive counts.
std::string mixture_models_json(const std::vector<ModelText>& models, int fewest);

}  // namespace kilochain
