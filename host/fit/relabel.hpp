// Puts the components of a mixture in one labelling across draws.
#pragma once

#include <vector>

#include "host/fit/matching.hpp"
#include "host/model/table_model.hpp"

namespace kilochain {

/// One number for each draw that describes a component: its weight or an argument.
struct ComponentValue {
  std::string_view name;
  model::Expr expression;  ///< taken at the mean row, if it differs by row
  bool positive;
};

/// [component][value], the weight first.
std::vector<std::vector<ComponentValue>> component_values(const model::Distribution& mixture);

/// Matches each draw's components of one family to a pivot, the mean of the matched draws. Where
/// the parameters can follow, labels go in order of location; elsewhere they follow most draws.
/// With `follow_priors` they also follow most draws if the order of location is clearly rarer.
Assignment assign_labels(model::TableModel& model, const model::ParameterValues& values,
                         bool follow_priors);

/// Moves the parameters along with their components, where a map for that is known.
/// Nothing if none has to move.
std::optional<model::ParameterValues> relabel(const std::vector<model::Exchange>& exchanges,
                                              const Assignment& assignment,
                                              const model::ParameterValues& values);

/// Does both for the mixtures that get no table of components, following their priors. `values`
/// must be spread over all labellings. Returns whether there are any such.
bool order_unreported_mixtures(model::TableModel& model, model::ParameterValues& values);

}  // namespace kilochain
