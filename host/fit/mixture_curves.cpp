#include "host/fit/mixture_curves.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

namespace kilochain {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::Index;
using model::Distribution;
using model::Expr;
using model::Op;

LevelFormulas::LevelFormulas(const Distribution& mixture) : levels(levels_of(mixture)) {
  const auto is_lognormal = [](const Distribution& part) { return part.name() == "lognormal"; };
  if (!std::ranges::all_of(mixture.components, is_lognormal)) return;
  for (Expr& level : levels) level = level + log(x);  // the density of the logarithm
}

Expr LevelFormulas::input(Expr original) {
  return inputs.emplace_back(graph.fresh(Op::setting, model::whole), original).first;
}

std::vector<Expr> LevelFormulas::levels_of(const Distribution& mixture) {
  std::vector<Expr> all;
  for (std::size_t k = 0; k < mixture.components.size(); ++k) {
    all.push_back(level(mixture.components[k], log(input(mixture.weights[k]))));
  }
  return all;
}

/// Counts are treated as continuous, so that a boundary can fall between two of them.
Expr LevelFormulas::level(const Distribution& component, Expr log_weight) {
  if (component.family == nullptr) {
    std::vector<Expr> bits = levels_of(component);
    for (Expr& term : bits) term = std::numbers::log2e * term;
    return log_weight + std::numbers::ln2 * graph.make(Op::mixture, bits);
  }
  std::vector<Expr> arguments;
  for (const Expr argument : component.arguments) arguments.push_back(input(argument));
  const auto [normaliser, shape] = component.family->log_density(x, arguments, 1);
  const Expr inside = log_weight + normaliser + shape;
  const model::Range support = component.family->support;
  if (support == model::Range::real || is_discrete(support)) return inside;
  return where(lies_in(support, x, arguments), inside,
               x.constant(-std::numeric_limits<double>::infinity()));
}

Shares::Shares(const ArrayXXd& levels) : peak(levels.col(0)), of(levels.rows(), levels.cols()) {
  for (const auto level : levels.colwise()) peak = peak.max(level);
  peak = peak.max(std::numeric_limits<double>::lowest());
  for (Index k = 0; k < levels.cols(); ++k) of.col(k) = (levels.col(k) - peak).max(-700).exp();
  total = of.rowwise().sum();
  of.colwise() /= total;
}

MixtureCurves::MixtureCurves(const LevelFormulas& formulas, model::Interpreter& drawn,
                             const model::Selection& selection, const Assignment& assignment,
                             const Eigen::ArrayXi& draws)
    : formulas_(formulas), fixed_(selection), assignment_(assignment(draws, Eigen::all)) {
  for (const auto& [leaf, original] : formulas.inputs) {
    const model::Values& values = drawn(original);
    fixed_.set(leaf, values.size() == 1 ? values : model::Values(values(draws, Eigen::all)));
  }
}

ArrayXXd MixtureCurves::levels(const ArrayXd& x) {
  model::Interpreter here = fixed_.for_draws();
  here.set(formulas_.x, x);
  std::vector<const model::Values*> own;
  for (const Expr level : formulas_.levels) own.push_back(&here(level));
  return ArrayXXd::NullaryExpr(size(), assignment_.cols(), [&](Index draw, Index label) {
    return (*own[assignment_(draw, label)])(draw);
  });
}

ArrayXd MixtureCurves::rise(const ArrayXd& x, double h) {
  const ArrayXXd before = levels(x - h);
  const ArrayXXd after = levels(x + h);
  const ArrayXXd change = after - before;
  return (Shares((before + after) / 2).of * change.isFinite().select(change, 0)).rowwise().sum();
}

}  // namespace kilochain
