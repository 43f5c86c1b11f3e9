// Recognises a likelihood that kernels/mesh.hpp can sum: one population for all rows, seen through
// errors, cuts and limits that the table alone fixes.
#pragma once

#include <optional>
#include <vector>

#include "host/model/outline.hpp"
#include "host/model/posterior.hpp"

namespace kilochain::model {

struct MeshForm {
  /// What happens to each row's true value.
  struct Survey {
    Expr value, minus, plus;
    Interval cut;  ///< of the measured value
    Expr limit, count;
  };
  /// Leaves, which the generated code fills for each node. A pull is the derivative of the log
  /// likelihood by the density there, or by a mass outside the mesh.
  struct Leaves {
    Expr place, pull, pull_below, pull_above;
  };

  Expr row_term;  ///< a row's log likelihood by quadrature
  Survey survey;
  Interval extent;         ///< of the population
  std::vector<Expr> ends;  ///< of its components
  int components = 0;
  bool steep_at_zero = false;  ///< whether the density may be a fractional power there
  bool steep_at_one = false;

  Interval span{};  ///< settings: the first and last edge
  Leaves leaves{};
  Expr density{};  ///< at `leaves.place`
  Expr below{}, above{};

  /// The posterior to generate code for. Its log likelihood is one sum over the rows, to which the
  /// mesh and the quadrature each add their own. Its gradient has sums over the nodes too.
  Posterior rewritten(Posterior posterior) const;
};

/// Nothing unless the model has that form, and needs a quadrature for each row.
std::optional<MeshForm> find_mesh_form(const Specification& model, const Posterior& posterior);

/// Whether a sum of the rewritten posterior runs over the nodes.
inline bool is_over_nodes(Expr sum) { return !leaves_of({sum}, Op::argument).empty(); }

}  // namespace kilochain::model
