// Each row's weights on a mesh: the Legendre series, panel by panel, of the chance that a true
// value gives that row.
#pragma once

#include <span>
#include <vector>

#include "host/backend/density_input.hpp"
#include "host/model/interpreter.hpp"
#include "host/model/mesh_form.hpp"

namespace kilochain::model {

/// The work for a row on a mesh, in the units of `cost_of`.
inline constexpr int mesh_row_cost = 8;

class MeshWeights {
 public:
  /// Lays out the mesh, and gives the form's span its values.
  MeshWeights(const MeshForm& form, Interpreter& constants);

  /// For these selected rows. It has no panels if they are too many, or suit no mesh.
  PackedMesh of(std::span<const int> rows) const;

 private:
  struct Cells {
    double value, minus, plus, low, high, limit, count;
  };

  Cells cells(int row) const;

  std::vector<const Values*> columns_;
  double lowest_;  ///< of the population
  double highest_;
  std::vector<float> edges_;
};

}  // namespace kilochain::model
