// Evaluates nodes for many draws on many rows, a tile at a time, so that memory stays small.
#pragma once

#include <utility>
#include <vector>

#include "host/model/interpreter.hpp"

namespace kilochain::model {

struct Tile {
  Eigen::Index first_draw = 0;
  Eigen::Index draws = 0;
  std::vector<int> rows{};  ///< among those selected
  double probe = 0;         ///< the value of `probe_leaf`
};

/// From `first` to just before `last`.
std::vector<int> run_of_rows(Eigen::Index first, Eigen::Index last);

/// A leaf that takes its value from the tile, such as the point at which a density is wanted.
inline Expr probe_leaf(Graph& graph) { return graph.leaf(Op::parameter, -1, per_row); }

/// What depends on the draw alone, or on the row alone, is computed once. Making one adds to the
/// graph; threads may then share it.
class TiledNodes {
 public:
  TiledNodes(const Selection& selection, Interpreter drawn, std::vector<Expr> nodes);
  TiledNodes(const TiledNodes&) = delete;
  TiledNodes& operator=(const TiledNodes&) = delete;
  ~TiledNodes() = default;

  /// A tile's integrals that no probe changes, such as each row's normaliser.
  using Unprobed = std::vector<std::pair<Expr, Values>>;
  Unprobed unprobed(const Tile& tile) const;

  /// [node](draw, row). `known` is from a tile that differs only in its probe.
  std::vector<Values> operator()(const Tile& tile, const Unprobed& known = {}) const;

 private:
  struct Input {
    Expr node;
    const Values* values;  ///< for a gather, those of each group
  };

  bool is_input(int id) const;
  Values slice(const Input& input, const Tile& tile) const;
  Selection rows_of(const Tile& tile) const;
  Interpreter interpreter_of(const Selection& part, const Tile& tile) const;

  const Selection& selection_;
  std::vector<Expr> nodes_;
  Expr probe_;
  Interpreter shared_;
  std::vector<Input> inputs_;
};

}  // namespace kilochain::model
