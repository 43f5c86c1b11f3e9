// Writes a posterior as the C++ struct `Generated`, which implements kernels/density.hpp. The
// text holds no name or number of the user's, so it is the same for every table.
#pragma once

#include <string>

#include "host/model/layout.hpp"
#include "host/model/mesh_form.hpp"
#include "host/model/position_layout.hpp"
#include "host/model/posterior.hpp"

namespace kilochain::model {

struct GeneratedCode {
  std::string source;
  PositionLayout coordinates;
  Layout constants;           ///< RowSet::constants
  Layout slots;               ///< DensityCall::slots
  Layout sums;                ///< one tile of DensityCall::partials
  std::vector<Expr> columns;  ///< RowSet's values
  int segment_rows = 0;       ///< the most that a Segment may hold
  int row_cost = 1;           ///< see `cost_of`
  std::optional<MeshForm> mesh;
};

GeneratedCode emit(const Posterior& given, int groupings, std::optional<MeshForm> mesh = {});

}  // namespace kilochain::model
