// Evaluates graph nodes on the host: the work done once per table, and the work on kept draws.
#pragma once

#include <Eigen/Core>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/model/graph.hpp"
#include "kilochain/table.hpp"

namespace kilochain::model {

/// A node's values: a row for each draw, and a column for each table row or group. A node that is
/// the same for all draws has one row.
using Values = Eigen::ArrayXXd;

struct Grouping {
  std::vector<std::string> labels;  ///< in order of first appearance
  std::vector<int> of_row;          ///< for each selected row
};

/// The part of a table that a model sees.
struct Selection {
  const Table* table = nullptr;
  std::vector<std::size_t> rows{};
  std::vector<Grouping> groupings{};
  std::vector<int> labelled_groups{};  ///< the group of each of Specification::labels
  /// Of each row, if every observation has the same frequency weight; otherwise empty.
  std::vector<double> weights{};
  /// For a prefix, all the rows. Groups, and statistics such as mean(x), are still theirs.
  std::shared_ptr<const Selection> prefix_of{};

  int size(Domain domain) const;
  /// The number of rows, each counted as often as its weight says.
  double total_weight() const;
  Selection prefix(std::size_t count) const;
};

class Interpreter {
 public:
  /// An interpreter for the nodes that the table alone fixes.
  /// With a `refinement`, it cuts each panel of a quadrature into so many.
  explicit Interpreter(const Selection& selection, int refinement = 1)
      : selection_(&selection), refinement_(refinement) {}

  /// One for a set of draws, which leaves the nodes that do not vary to this one.
  Interpreter for_draws(int refinement = 1);

  int refinement() const { return refinement_; }

  /// Gives a leaf its values. Nodes already computed keep theirs, until `forget`.
  void set(Expr leaf, Values values) { known_[leaf.id] = std::move(values); }
  void forget();

  const Values& operator()(Expr node);
  /// The same, but on a long table a value for each row is not kept.
  Values once(Expr node);
  /// The same, repeated to fill a shape.
  Values operator()(Expr node, Eigen::Index draws, Eigen::Index items);

  /// The values of `leaf` for which `node` equals `target`, the other leaves held. Nothing unless
  /// the leaf enters once, through invertible operations; NaN where there is no solution.
  std::optional<Values> solve(Expr node, Expr leaf, Values target);

 private:
  bool is_long_constant(Expr node) const;
  Values by_tiles(Expr node);
  Values compute(Expr node);
  Values leaf(const Node& node) const;
  Values elementwise(Expr node);
  Values integral(Expr node);
  Values across_items(Expr node);

  const Selection* selection_;
  int refinement_;
  Interpreter* constants_ = nullptr;
  Graph* graph_ = nullptr;
  std::map<int, Values> known_;
};

}  // namespace kilochain::model
