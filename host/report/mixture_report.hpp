// The summaries of a choice among mixtures, for people and for programs.
#pragma once

#include <string>
#include <vector>

#include "kilochain/mixture.hpp"

namespace kilochain {

/// The best fit's summary, then the evidence of each count and the verdict on the choice.
std::string mixture_text(const MixtureChoice& choice, const Table& table);

/// Its last line, where counts were compared: which is favoured.
std::string mixture_verdict(const MixtureChoice& choice);

/// {"best", "fits", ...}, by the rules of summary_json.
std::string mixture_json(const MixtureChoice& choice);

/// {"models": {count: text}}, for models of consecutive counts.
std::string mixture_models_json(const std::vector<ModelText>& models, int fewest);

}  // namespace kilochain
