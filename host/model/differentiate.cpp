#include "host/model/differentiate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "host/model/orbit.hpp"

namespace kilochain::model {
namespace {

/// d root / d node = factor * local. The factor is one number for the whole table, and stays out
/// of the loop over rows or groups until the loop's sum has been taken.
struct Adjoint {
  Expr factor;
  Expr local;
  bool guarded = false;  ///< a zero came from `where`, and must survive a NaN in the unused branch

  Adjoint times(Expr partial) const {
    if (partial->domain == whole) return {factor * partial, local, guarded};
    return {factor, guarded ? guarded_multiply(local, partial) : local * partial, guarded};
  }
  Adjoint times(double partial) const { return times(local.constant(partial)); }

  Adjoint only_where(Expr test, bool truth) const {
    const Expr zero = local.constant(0);
    return {factor, truth ? where(test, local, zero) : where(test, zero, local), true};
  }

  Expr value() const { return guarded ? guarded_multiply(local, factor) : factor * local; }
};

Adjoint combine(const std::vector<Adjoint>& parts) {
  const Expr factor = parts.front().factor;
  const bool shared = std::ranges::all_of(parts, [&](auto& a) { return a.factor == factor; });
  std::vector<Expr> terms;
  terms.reserve(parts.size());
  for (const Adjoint& part : parts) terms.push_back(shared ? part.local : part.value());
  return {shared ? factor : factor.constant(1), reduce(Op::add, terms),
          std::ranges::any_of(parts, &Adjoint::guarded)};
}

/// A root is infinitely steep at zero. In a row where a zero cell holds its argument there, as in
/// sqrt(g * height), the true gradient is zero, which infinity times that cell is not.
Expr level_at_zero(Expr x, Expr slope) {
  return x->domain == whole ? slope : where(x, slope, x.constant(0));
}

/// dy/dx for y = f(x), or nothing if it is zero.
std::optional<Adjoint> through_unary(const Adjoint& adjoint, Expr y) {
  const Expr x = y.input(0);
  switch (y->op) {
    case Op::negate: return adjoint.times(-1);
    case Op::square: return adjoint.times(2).times(x);
    case Op::reciprocal_above_one: return adjoint.times(-1).times(square(y));
    case Op::exp: return adjoint.times(y);
    case Op::exp2: return adjoint.times(std::numbers::ln2).times(y);
    case Op::expm1: return adjoint.times(y + 1);
    case Op::log: return adjoint.times(1 / x);
    case Op::log1p: return adjoint.times(1 / (1 + x));
    case Op::sqrt: return adjoint.times(0.5).times(level_at_zero(x, 1 / y));
    case Op::fabs: return adjoint.times(where(less(x, 0), x.constant(-1), x.constant(1)));
    case Op::sin: return adjoint.times(cos(x));
    case Op::cos: return adjoint.times(-1).times(sin(x));
    case Op::half_sine: return adjoint.times(0.5).times(half_cosine(x));
    case Op::half_cosine: return adjoint.times(-0.5).times(half_sine(x));
    case Op::tan: return adjoint.times(1 + square(y));
    case Op::asin: return adjoint.times(1 / sqrt(1 - square(x)));
    case Op::acos: return adjoint.times(-1 / sqrt(1 - square(x)));
    case Op::atan: return adjoint.times(1 / (1 + square(x)));
    case Op::sinh: return adjoint.times(cosh(x));
    case Op::cosh: return adjoint.times(sinh(x));
    case Op::tanh: return adjoint.times(1 - square(y));
    case Op::erf: return adjoint.times(2 * std::numbers::inv_sqrtpi).times(exp(-square(x)));
    case Op::erfc: return adjoint.times(-2 * std::numbers::inv_sqrtpi).times(exp(-square(x)));
    case Op::scaled_normal_tail:
      return adjoint.times(x * y - std::numbers::inv_sqrtpi / std::numbers::sqrt2);
    case Op::lgamma: return adjoint.times(digamma(x));
    case Op::logistic: return adjoint.times(y * (1 - y));
    case Op::softplus: return adjoint.times(logistic(x));
    case Op::floor:
    case Op::ceil: return std::nullopt;
    default: throw std::logic_error("an operation has no derivative");
  }
}

/// The adjoint that an elementwise node y hands to its input number `which`.
std::optional<Adjoint> through(const Adjoint& adjoint, Expr y, int which) {
  if (y->op == Op::mixture) return adjoint.times(y.graph->make(Op::share, {y}, which));
  if (y->op == Op::integral) return adjoint.times(y.graph->make(Op::slope, {y}, which));
  if (y->inputs.size() == 1) return through_unary(adjoint, y);
  const Expr a = y.input(0);
  const Expr b = y.input(1);
  const bool first = which == 0;
  switch (y->op) {
    case Op::add: return adjoint;
    case Op::subtract: return first ? adjoint : adjoint.times(-1);
    case Op::multiply: return adjoint.times(first ? b : a);
    case Op::guarded_multiply: {
      Adjoint result = adjoint.times(first ? b : a);
      result.guarded = true;
      return result;
    }
    case Op::divide:
      if (first) return adjoint.times(1 / b);
      return adjoint.times(-1).times(a.is(1) ? square(y) : y * (1 / b));
    case Op::pow:
      return adjoint.times(first ? level_at_zero(a, guarded_multiply(b, pow(a, b - 1)))
                                 : guarded_multiply(y, log(a)));
    case Op::eccentric_anomaly:
      return adjoint.times(first ? 2 * std::numbers::pi : 2).times(anomaly_slope(y, which));
    case Op::atan2: return adjoint.times((first ? b : -a) / (square(a) + square(b)));
    case Op::minimum: return adjoint.only_where(less(a, b), first);
    case Op::maximum: return adjoint.only_where(less(b, a), first);
    case Op::where: return first ? std::nullopt : std::optional(adjoint.only_where(a, which == 1));
    default: return std::nullopt;  // comparisons
  }
}

class ReversePass {
 public:
  explicit ReversePass(Expr root) : graph_(*root.graph), one_(root.constant(1)) {
    adjoints_[root.id].push_back({one_, one_});
    const auto order = graph_.closure({root}, [&](int id) { return !graph_[id].smooth; });
    std::for_each(order.rbegin(), order.rend(), [&](int id) { visit(graph_.at(id)); });
  }

  Expr derivative(Expr leaf) const {
    const auto found = adjoints_.find(leaf.id);
    return found == adjoints_.end() ? leaf.constant(0) : combine(found->second).value();
  }

  Expr rounding_correction() const {
    std::vector<Expr> terms{one_.constant(0)};
    for (const auto& [id, parts] : from_rows_) {
      const Expr read = graph_.at(id);
      terms.push_back(
          sum_over(read->domain, guarded_multiply(rounding_loss(read), combine(parts).value())));
    }
    return reduce(Op::add, terms);
  }

 private:
  void visit(Expr node) {
    const auto found = adjoints_.find(node.id);
    if (found == adjoints_.end() || !node->smooth) return;
    const Adjoint adjoint = combine(found->second);
    for (int which = 0; which < std::ssize(node->inputs); ++which) {
      const Expr input = node.input(which);
      if (!input->smooth) continue;
      if (node->op == Op::total || node->op == Op::row_sum) {
        adjoints_[input.id].push_back({adjoint.value(), one_});
      } else if (node->op == Op::gather) {
        hand_over(node, input, adjoint);
      } else if (const auto passed = through(adjoint, node, which)) {
        hand_over(node, input, *passed);
      }
    }
  }

  /// Where an input was broadcast over its user's domain, its adjoint is a sum over that domain.
  void hand_over(Expr user, Expr input, Adjoint adjoint) {
    if (user->domain == per_row && input->domain != per_row) {
      adjoint.local = input->domain == whole
                          ? graph_.make(Op::row_sum, {adjoint.local})
                          : graph_.make(Op::scatter, {adjoint.local}, input->domain);
      from_rows_[input.id].push_back(adjoint);
    } else if (user->domain != input->domain) {
      adjoint.local = sum_over(user->domain, adjoint.local);
    }
    adjoints_[input.id].push_back(adjoint);
  }

  Graph& graph_;
  Expr one_;
  std::map<int, std::vector<Adjoint>> adjoints_;
  std::map<int, std::vector<Adjoint>> from_rows_;
};

}  // namespace

Derivatives differentiate(Expr root, const std::vector<Expr>& leaves) {
  const ReversePass pass(root);
  Derivatives result{{}, pass.rounding_correction()};
  for (const Expr leaf : leaves) result.gradient.push_back(pass.derivative(leaf));
  return result;
}

}  // namespace kilochain::model
