#include "host/model/interpreter.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <span>
#include <stdexcept>

#include "host/model/integral_values.hpp"
#include "kernels/functions.hpp"
#include "kernels/integral.hpp"
#include "kernels/kepler.hpp"
#include "kernels/normal_tail.hpp"
#include "kernels/real_simd.hpp"

namespace kilochain::model {
namespace {

using Eigen::Index;

/// Beyond this many rows, the steps between the table and a wanted node take too much memory to
/// keep, and are computed a tile at a time.
constexpr std::size_t most_kept_rows = 1 << 16;
constexpr Index tile_rows = 1 << 12;

/// Whether each row's value comes from that row of the table, or of its inputs.
bool is_rowwise(const Node& node) {
  return node.domain == per_row && (node.op <= Op::integral || node.op == Op::mixture ||
                                    node.op == Op::column || node.op == Op::blank);
}

Values single_value(double value) { return Values::Constant(1, 1, value); }

Values widened(const Values& values, Index draws, Index items) {
  if (values.size() == 1) return Values::Constant(draws, items, values(0));
  Values result(draws, items);
  for (Index item = 0; item < items; ++item) {
    const auto source = values.col(values.cols() == 1 ? 0 : item);
    if (values.rows() == draws) {
      result.col(item) = source;
    } else {
      result.col(item).setConstant(source(0));
    }
  }
  return result;
}

/// A run of values, or one that stands for a whole run.
struct Operand {
  const double* values;
  bool repeats;

  template <class Real>
  KILOCHAIN_FN Real at(Index i) const {
    return repeats ? Real(*values) : kernels::load<Real>(values + i);
  }
};

using OperandRuns = std::span<const Operand>;

template <class Real>
Real mixture_at(OperandRuns levels, Index i) {
  Real peak = levels[0].at<Real>(i);
  Real sum(0);
  for (const Operand& level : levels) peak = kernels::maximum(peak, level.at<Real>(i));
  for (const Operand& level : levels) sum += kernels::exp2(level.at<Real>(i) - peak);
  return kernels::select(kernels::is_finite(peak), peak + kernels::log(sum) * std::numbers::log2e,
                         peak);
}

#define KILOCHAIN_CASE(name, value)                                          \
  case Op::name:                                                             \
    for (Index i = first; i < last; i += kernels::RealTraits<Real>::lanes) { \
      kernels::store(out + i, value);                                        \
    }                                                                        \
    return last;
#define KILOCHAIN_UNARY(name) KILOCHAIN_CASE(name, kernels::name(a.at<Real>(i)))
#define KILOCHAIN_BINARY(name) KILOCHAIN_CASE(name, kernels::name(a.at<Real>(i), b.at<Real>(i)))

Index apply_singly(Op op, OperandRuns in, double* out, Index first, Index last) {
  using Real = double;
  const Operand a = in.front();
  const Operand b = in.back();
  switch (op) {
    KILOCHAIN_UNARY_OPS(KILOCHAIN_UNARY)
    KILOCHAIN_BINARY_OPS(KILOCHAIN_BINARY)
    KILOCHAIN_CASE(where, kernels::where(a.at<Real>(i), in[1].at<Real>(i), b.at<Real>(i)))
    KILOCHAIN_CASE(mixture, mixture_at<Real>(in, i))
    default: throw std::logic_error("not an elementwise operation");
  }
}

/// The operations that densities and transforms are mostly made of. Returns where it stopped.
Index apply_in_packs(Op op, OperandRuns in, double* out, Index first, Index last) {
  using Real = kernels::Pack<double>;
  const Operand a = in.front();
  const Operand b = in.back();
  last -= (last - first) % kernels::pack_lanes;
  switch (op) {
    // clang-format off
    KILOCHAIN_BINARY(add) KILOCHAIN_BINARY(subtract) KILOCHAIN_BINARY(multiply)
    KILOCHAIN_BINARY(divide) KILOCHAIN_BINARY(guarded_multiply) KILOCHAIN_UNARY(negate)
    KILOCHAIN_UNARY(square) KILOCHAIN_UNARY(exp) KILOCHAIN_UNARY(exp2) KILOCHAIN_UNARY(log)
    KILOCHAIN_UNARY(log1p) KILOCHAIN_UNARY(logistic) KILOCHAIN_BINARY(eccentric_anomaly)
    KILOCHAIN_UNARY(scaled_normal_tail) KILOCHAIN_UNARY(sqrt) KILOCHAIN_UNARY(fabs)
    KILOCHAIN_BINARY(minimum) KILOCHAIN_BINARY(maximum) KILOCHAIN_BINARY(less)
    KILOCHAIN_CASE(where, kernels::where(a.at<Real>(i), in[1].at<Real>(i), b.at<Real>(i)))
    KILOCHAIN_CASE(mixture, mixture_at<Real>(in, i))
        // clang-format on
        default : return first;
  }
}

#undef KILOCHAIN_CASE
#undef KILOCHAIN_UNARY
#undef KILOCHAIN_BINARY

/// The median of at most about a thousand evenly spaced values.
double rough_median(const std::vector<double>& values) {
  std::vector<double> sample;
  for (std::size_t i = 0; i < values.size(); i += values.size() / 512 + 1)
    sample.push_back(values[i]);
  const auto middle = sample.begin() + std::ssize(sample) / 2;
  std::ranges::nth_element(sample, middle);
  return *middle;
}

double column_statistic(Op op, const Values& column, const std::vector<double>& weights) {
  std::vector<double> kept;
  std::vector<double> counts;
  kept.reserve(column.size());
  for (Index row = 0; row < column.size(); ++row) {
    const double term = op == Op::column_spread ? std::abs(column(row)) : column(row);
    if (!std::isfinite(term) || (op == Op::column_spread && term == 0)) continue;
    kept.push_back(term);
    if (op <= Op::column_sd) counts.push_back(weights.empty() ? 1 : weights[row]);
  }
  if (kept.empty()) return op == Op::column_spread ? 1 : std::nan("");
  const Eigen::Map<const Eigen::ArrayXd> x(kept.data(), std::ssize(kept));
  const Eigen::Map<const Eigen::ArrayXd> n(counts.data(), std::ssize(counts));
  const auto mean = [&] { return x(0) + (n * (x - x(0))).sum() / n.sum(); };
  switch (op) {
    case Op::column_sum: return (n * x).sum();
    case Op::column_mean: return mean();
    case Op::column_sd:
      return (n.sqrt() * (x - mean())).matrix().stableNorm() / std::sqrt(n.sum() - 1);
    case Op::column_min: return x.minCoeff();
    case Op::column_max: return x.maxCoeff();
    case Op::column_centre: return rough_median(kept);
    default: return std::exp2(std::logb(rough_median(kept)));
  }
}

/// The input for which an operation gives y, if `other` is its other input.
std::optional<double> invert(Op op, bool first, double y, double other) {
  switch (op) {
    case Op::add: return y - other;
    case Op::subtract: return first ? y + other : other - y;
    case Op::multiply: return y / other;
    case Op::divide: return first ? y * other : other / y;
    case Op::pow: return first ? std::pow(y, 1 / other) : std::log(y) / std::log(other);
    case Op::negate: return -y;
    case Op::exp: return std::log(y);
    case Op::expm1: return std::log1p(y);
    case Op::log: return std::exp(y);
    case Op::sqrt: return y * y;
    case Op::square: return std::sqrt(y);
    case Op::fabs: return y;
    case Op::logistic: return std::log(y / (1 - y));
    case Op::softplus: return y + std::log(-std::expm1(-y));
    default: return std::nullopt;
  }
}

}  // namespace

int Selection::size(Domain domain) const {
  if (domain == whole) return 1;
  return static_cast<int>(domain == per_row ? rows.size()
                                            : groupings[domain - first_grouping].labels.size());
}

double Selection::total_weight() const {
  return weights.empty() ? size(per_row) : std::reduce(weights.begin(), weights.end());
}

Selection Selection::prefix(std::size_t count) const {
  Selection first = *this;
  first.prefix_of = std::make_shared<const Selection>(*this);
  first.rows.resize(count);
  if (!weights.empty()) first.weights.resize(count);
  for (Grouping& grouping : first.groupings) grouping.of_row.resize(count);
  return first;
}

Interpreter Interpreter::for_draws(int refinement) {
  Interpreter child(*selection_, refinement);
  child.constants_ = this;
  return child;
}

void Interpreter::forget() {
  if (graph_ == nullptr) return;
  std::erase_if(known_, [&](const auto& entry) {
    const Op op = (*graph_)[entry.first].op;
    return op != Op::setting && op != Op::parameter && op != Op::coordinate;
  });
}

const Values& Interpreter::operator()(Expr node) {
  if (constants_ != nullptr && !node->varies) return (*constants_)(node);
  if (const auto found = known_.find(node.id); found != known_.end()) return found->second;
  if (is_long_constant(node)) return known_[node.id] = once(node);
  graph_ = node.graph;
  const auto is_known = [&](int id) {
    return known_.contains(id) || (constants_ != nullptr && !(*graph_)[id].varies);
  };
  for (const int id : graph_->closure({node}, is_known)) {
    if (!is_known(id)) known_.emplace(id, compute(graph_->at(id)));
  }
  return known_.at(node.id);
}

bool Interpreter::is_long_constant(Expr node) const {
  return selection_->rows.size() > most_kept_rows && !node->varies;
}

Values Interpreter::once(Expr node) {
  if (!is_long_constant(node) || known_.contains(node.id)) return (*this)(node);
  if (constants_ != nullptr) return constants_->once(node);
  graph_ = node.graph;
  if (is_rowwise(*node.operator->())) return by_tiles(node);
  std::vector<int> passing = node->inputs;
  std::erase_if(passing,
                [&](int id) { return (*graph_)[id].domain != per_row || known_.contains(id); });
  Values values = compute(node);
  for (const int id : passing) known_.erase(id);
  return values;
}

Values Interpreter::by_tiles(Expr node) {
  const auto is_input = [&](int id) { return known_.contains(id) || !is_rowwise((*graph_)[id]); };
  std::vector<std::pair<Expr, const Values*>> inputs;
  for (const int id : graph_->closure({node}, is_input)) {
    if (is_input(id)) inputs.emplace_back(graph_->at(id), &(*this)(graph_->at(id)));
  }
  Values result(1, selection_->size(per_row));
  tbb::parallel_for(Index{0}, result.cols(), tile_rows, [&](Index first) {
    const Index count = std::min(tile_rows, result.cols() - first);
    const auto begin = selection_->rows.begin() + first;
    const Selection part{selection_->table, {begin, begin + count}};
    Interpreter tile(part, refinement_);
    for (const auto& [input, values] : inputs)
      tile.set(input, values->size() == 1 ? *values : Values(values->middleCols(first, count)));
    result.middleCols(first, count) = tile(node);
  });
  return result;
}

Values Interpreter::operator()(Expr node, Index draws, Index items) {
  return widened((*this)(node), draws, items);
}

Values Interpreter::compute(Expr node) {
  if (node->inputs.empty()) return leaf(*node.operator->());
  if (selection_->prefix_of && (is_column_statistic(node->op) || node->op == Op::group_value)) {
    return Interpreter(*selection_->prefix_of)(node);
  }
  if (is_column_statistic(node->op)) {
    return single_value(column_statistic(node->op, (*this)(node.input(0)), selection_->weights));
  }
  if (node->op == Op::integral || node->op == Op::slope) return integral(node);
  if (node->op == Op::share) {
    const Values& total = (*this)(node.input(0));
    const Values& level = (*this)(node.input(0).input(node->index));
    return ((widened(level, total.rows(), total.cols()) - total) * std::numbers::ln2).exp();
  }
  return is_elementwise(node->op) ? elementwise(node) : across_items(node);
}

Values Interpreter::leaf(const Node& node) const {
  Values result = Values::Constant(1, selection_->size(node.domain), node.value);
  if (node.op == Op::count) return single_value(selection_->size(node.index));
  if (node.op == Op::is_group) result(selection_->labelled_groups[node.index]) = 1;
  if (node.op == Op::column || node.op == Op::blank) {
    const Column& column = selection_->table->columns()[node.index];
    const auto numbers = column.numbers();
    for (Index i = 0; i < result.size(); ++i) {
      const std::size_t row = selection_->rows[i];
      result(i) = node.op == Op::column ? numbers[row] : (column.is_blank(row) ? 1 : 0);
    }
  }
  if (node.varies) throw std::logic_error("a parameter was given no value");
  return result;
}

Values Interpreter::elementwise(Expr node) {
  std::vector<const Values*> inputs;
  Index draws = 1;
  for (const int id : node->inputs) {
    inputs.push_back(&(*this)(graph_->at(id)));
    draws = std::max(draws, inputs.back()->rows());
  }
  Values result(draws, selection_->size(node->domain));
  // A run goes along the draws of one item or, if the draws are all alike, along the items.
  const Index length = draws > 1 ? draws : result.cols();
  std::vector<Operand> operands(inputs.size());
  for (Index run = 0; run * length < result.size(); ++run) {
    std::ranges::transform(inputs, operands.begin(), [&](const Values* input) -> Operand {
      if (draws == 1) return {input->data(), input->size() == 1};
      return {input->col(input->cols() == 1 ? 0 : run).data(), input->rows() == 1};
    });
    double* out = result.data() + run * length;
    const Index done = node->varies ? apply_in_packs(node->op, operands, out, 0, length) : 0;
    if (done < length) apply_singly(node->op, operands, out, done, length);
  }
  return result;
}

Values Interpreter::integral(Expr node) {
  const Expr sum = node->op == Op::slope ? node.input(0) : node;
  Index draws = 1;
  for (const int id : sum->inputs) draws = std::max(draws, (*this)(graph_->at(id)).rows());
  std::vector<Values> inputs;
  for (const int id : sum->inputs) {
    const Values& given = (*this)(graph_->at(id));
    inputs.push_back(given.size() == 1 && !inputs.empty()
                         ? given
                         : widened(given, draws, selection_->size(sum->domain)));
  }
  return integral_values(node, inputs, refinement_);
}

Values Interpreter::across_items(Expr node) {
  const Expr input = node.input(0);
  const Values& given = (*this)(input);
  if (node->op == Op::total) return given.rowwise().sum();
  if (node->op == Op::gather) {
    return given(Eigen::all, selection_->groupings[input->domain - first_grouping].of_row);
  }
  const Values by_row = widened(given, given.rows(), selection_->size(per_row));
  if (node->op == Op::row_sum) return by_row.rowwise().sum();
  const std::vector<int>& group = selection_->groupings[node->domain - first_grouping].of_row;
  Values result = Values::Zero(given.rows(), selection_->size(node->domain));
  for (Index row = by_row.cols() - 1; row >= 0; --row) {
    if (node->op == Op::group_value) result.col(group[row]).setZero();  // leaves the first row's
    result.col(group[row]) += by_row.col(row);
  }
  return result;
}

std::optional<Values> Interpreter::solve(Expr node, Expr leaf, Values target) {
  Graph& graph = *node.graph;
  std::set<int> affected{leaf.id};
  const auto is_affected = [&](int id) { return affected.contains(id); };
  for (const int id : graph.closure({node}, [&](int id) { return !graph[id].varies; })) {
    if (std::ranges::any_of(graph[id].inputs, is_affected)) affected.insert(id);
  }
  while (node != leaf) {
    if (std::ranges::count_if(node->inputs, is_affected) != 1 || !invert(node->op, true, 1, 1)) {
      return std::nullopt;
    }
    const bool first = is_affected(node->inputs[0]);
    const Values other = node->inputs.size() == 1
                             ? target
                             : (*this)(node.input(first ? 1 : 0), target.rows(), target.cols());
    for (Index i = 0; i < target.size(); ++i) {
      target(i) = invert(node->op, first, target(i), other(i)).value_or(0);
    }
    node = node.input(first ? 0 : 1);
  }
  return target;
}

}  // namespace kilochain::model
