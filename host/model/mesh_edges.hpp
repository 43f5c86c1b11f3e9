// Where a mesh has its panels: narrow where the table's values are dense, and at a steep end.
#pragma once

#include <vector>

namespace kilochain::model {

struct MeshOutline {
  std::vector<double> values;  ///< observed, and moved into the population's extent
  double low;                  ///< the true values that the rows' errors reach
  double high;
  double lowest;  ///< of the population
  double highest;
  std::vector<double> ends;  ///< where the density may jump
  int components;
  bool steep_at_zero;
  bool steep_at_one;
};

/// None if the values have no spread, or no mesh of the greatest size will do.
std::vector<float> mesh_edges(MeshOutline outline);

}  // namespace kilochain::model
