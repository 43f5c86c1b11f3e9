// The maximum likelihood, and the information criteria that penalise it.
#pragma once

#include <string>
#include <vector>

#include "host/evidence/measure.hpp"
#include "host/model/table_model.hpp"

namespace kilochain {

/// From the best local maximum L within the priors' supports that is not a collapse:
/// AIC = 2 k - 2 ln L and BIC = k ln n - 2 ln L, for k free parameters and n rows.
/// Adds a caution if there is none. Throws Interrupted if the caller stops it.
Criteria find_criteria(const SampledPosterior& posterior, model::TableModel& model,
                       std::vector<std::string>& cautions);

}  // namespace kilochain
