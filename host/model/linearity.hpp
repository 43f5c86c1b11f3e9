// Recognises generalised linear models, whose posteriors need no global search.
#pragma once

#include "host/inference/model.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

Linearity linearity_of(const Specification& model);

}  // namespace kilochain::model
