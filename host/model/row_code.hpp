// The loops over rows in a model's generated code. They add what they read to its layouts.
#pragma once

#include "host/model/emit.hpp"

namespace kilochain::model {

/// The body of `Generated::rows`, for these nodes of GeneratedCode::sums.
std::string row_sums_code(GeneratedCode& code, Graph& graph, int groupings, std::vector<Expr> sums);

/// The body of `Generated::memberships`.
std::string memberships_code(GeneratedCode& code, Graph& graph, int groupings,
                             const std::vector<Expr>& shares);

}  // namespace kilochain::model
