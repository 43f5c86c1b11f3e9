// The period search: starts that keep all of a point but one orbit, which goes where the residuals
// call for one.
#pragma once

#include "host/model/periodogram.hpp"
#include "host/model/symmetry.hpp"

namespace kilochain::model {

/// The unknowns of an orbit that enter none with another period.
std::vector<int> own_unknowns(const std::vector<Orbit>& orbits, const Orbit& orbit);

/// What is left for an orbit to explain at one draw, when all else is taken from the observations
/// that it enters. Empty if it enters none through a location.
Series series_without(const Specification& model, Interpreter& constants,
                      const ParameterValues& draw, const Orbit& orbit);

/// Copies of the one draw `base`, `count` for each orbit, with that orbit at the best distinct
/// peaks of a Keplerian periodogram over its prior's range.
ParameterValues replace_each_orbit(const Specification& model, const Selection& selection,
                                   Interpreter& constants, const ParameterValues& base, int count,
                                   RandomEngine& random);

/// The draws of `more`, after those of `values`.
void append_draws(ParameterValues& values, const ParameterValues& more);

}  // namespace kilochain::model
