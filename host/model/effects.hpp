// What a survey does to a distribution: measured, truncate, selected and censor.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/model/specification.hpp"

namespace kilochain::model {

/// The names that take a distribution as their first argument.
const std::vector<std::string>& effect_names();

/// Checks that the effect can follow those that the distribution has.
void add_effect(const Specification& model, Distribution& distribution, Effect effect);
void add_limit(const Specification& model, Distribution& distribution, Expr flag,
               syntax::Span span);

/// Moves the flag of censored components to their mixture.
void gather_limits(const Specification& model, Distribution& mixture);

/// A limit bounds the true value, so its row has no error, and needs no cell for one.
void drop_errors_of_limits(Distribution& distribution);

/// A selection's probability, from 0 to 1, if the observed value were x.
Expr chance_at(const Effect& selection, Expr x);

}  // namespace kilochain::model
