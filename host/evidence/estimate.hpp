// Chooses among the estimators of ln Z, and checks them against each other.
#pragma once

#include <string>

#include "host/evidence/measure.hpp"

namespace kilochain {

struct Weighing {
  LogEvidence evidence;
  std::string remark;  ///< why it is unresolved, or less precise than the goal; otherwise ""
};

/// Throws InputError if the method cannot work in this many dimensions.
void check_evidence_method(EvidenceMethod method, int dimension);

/// Throws Interrupted if the caller stops it.
Weighing estimate_evidence(const SampledPosterior& posterior, EvidenceMethod method);

/// How far the search's islands put ln Z above what the chains account for.
double excess_of_islands(const SampledPosterior& posterior);

}  // namespace kilochain
