// The components of a mixture as curves over what is observed, draw by draw.
#pragma once

#include <utility>
#include <vector>

#include "host/fit/matching.hpp"
#include "host/model/interpreter.hpp"
#include "host/model/specification.hpp"

namespace kilochain {

/// Each component's level, log(weight * density), as a function of x and of the model's values.
struct LevelFormulas {
  explicit LevelFormulas(const model::Distribution& mixture);

  model::Graph graph;
  model::Expr x = graph.leaf(model::Op::parameter, 0, model::whole);
  /// A leaf of this graph, and the model's expression that it stands for.
  std::vector<std::pair<model::Expr, model::Expr>> inputs;
  std::vector<model::Expr> levels;

 private:
  model::Expr input(model::Expr original);
  std::vector<model::Expr> levels_of(const model::Distribution& mixture);
  model::Expr level(const model::Distribution& component, model::Expr log_weight);
};

/// The terms of each row, given as logarithms, as shares of their sum.
struct Shares {
  explicit Shares(const Eigen::ArrayXXd& levels);
  Eigen::ArrayXd log_sum() const { return peak + total.log(); }

  Eigen::ArrayXd peak;
  Eigen::ArrayXd total;
  Eigen::ArrayXXd of;
};

/// The mixtures of some draws, each evaluated at an x of its own.
class MixtureCurves {
 public:
  MixtureCurves(const LevelFormulas& formulas, model::Interpreter& drawn,
                const model::Selection& selection, const Assignment& assignment,
                const Eigen::ArrayXi& draws);

  Eigen::Index size() const { return assignment_.rows(); }
  /// [draw][label]
  Eigen::ArrayXXd levels(const Eigen::ArrayXd& x);
  /// The rise in log density from x - h to x + h, to first order.
  Eigen::ArrayXd rise(const Eigen::ArrayXd& x, double h);

 private:
  const LevelFormulas& formulas_;
  model::Interpreter fixed_;  ///< keeps whatever does not depend on x
  Assignment assignment_;
};

}  // namespace kilochain
