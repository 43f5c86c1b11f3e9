// Writes the mixture models that are scaled to a subject's columns.
#pragma once

#include "host/mixture/subject.hpp"

namespace kilochain {

/// Throws InputError unless the counts and the family make sense together.
void check_request(const MixtureRequest& request);

ModelText write_mixture(const Subject& subject, const MixtureRequest& request, int components);

}  // namespace kilochain
