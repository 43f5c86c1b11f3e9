#include "host/model/integral_values.hpp"

#include "host/model/integral.hpp"
#include "kernels/integral.hpp"

namespace kilochain::model {
namespace {

using Eigen::Index;

/// So many nodes at a time keep a body's values in the cache.
constexpr std::size_t nodes_at_once = 2048;

Values for_each_node(const Eigen::ArrayXd& cells, Index nodes) {
  Values repeated(cells.size() * nodes, 1);
  for (Index j = 0; j < nodes; ++j) std::ranges::copy(cells, repeated.data() + j * cells.size());
  return repeated;
}

}  // namespace

std::vector<Values> evaluate_bodies(const std::vector<Expr>& bodies, std::vector<Values> arguments,
                                    int refinement) {
  const Graph& graph = *bodies[0].graph;
  const Selection no_rows;
  Interpreter interpreter(no_rows, refinement);
  const Index length = arguments[0].rows();
  for (const int id : graph.closure(bodies)) {
    if (graph[id].op == Op::argument) {
      interpreter.set({bodies[0].graph, id}, std::move(arguments[graph[id].index]));
    }
  }
  std::vector<Values> values;
  values.reserve(bodies.size());
  for (const Expr body : bodies) values.push_back(interpreter(body, length, 1));
  return values;
}

Values integral_values(Expr node, std::span<const Values> inputs, int refinement) {
  Graph& graph = *node.graph;
  const bool is_slope = node->op == Op::slope;
  const Routine& routine = graph.routine((is_slope ? node.input(0) : node)->index);
  std::vector<Expr> bodies{graph.at(routine.level), graph.at(routine.factor)};
  if (is_slope) bodies.push_back(graph.at(routine.partials.at(node->index)));
  const std::vector<Abscissa> rule = gauss_legendre(routine.nodes, refinement);
  const Index nodes = std::ssize(rule);
  const Eigen::ArrayXd places =
      Eigen::ArrayXd::NullaryExpr(nodes, [&](Index j) { return rule[j].place; });
  const Eigen::ArrayXd weights =
      Eigen::ArrayXd::NullaryExpr(nodes, [&](Index j) { return rule[j].weight; });

  const Values& size = inputs[0];
  Values result = Values::Constant(size.rows(), size.cols(), is_slope ? 0 : kernels::log_zero);
  for (Index next = 0; next < size.size();) {
    std::vector<Index> cells;
    for (; next < size.size() && cells.size() * rule.size() < nodes_at_once; ++next) {
      if (size(next) > 0) cells.push_back(next);
    }
    const Index count = std::ssize(cells);
    if (count == 0) break;
    std::vector<Values> arguments;
    arguments.emplace_back(places.transpose().replicate(count, 1)).resize(count * nodes, 1);
    for (const Values& input : inputs.subspan(1)) {
      const Eigen::Map<const Eigen::ArrayXd> all(input.data(), input.size());
      arguments.push_back(input.size() == 1 ? input : for_each_node(all(cells), nodes));
    }
    std::vector<Values> at = evaluate_bodies(bodies, std::move(arguments), refinement);
    for (Values& values : at) values.resize(count, nodes);
    const Eigen::ArrayXd peak = at[0].rowwise().maxCoeff().max(kernels::log_zero);
    // Eigen vectorises the exponential only apart from the broadcast.
    at[0].colwise() -= peak;
    at[0] = at[0].max(-700).exp();
    const auto weighted = [&](const Values& factor) -> Eigen::ArrayXd {
      return (at[0] * factor).matrix().eval() * weights.matrix();
    };
    const Eigen::ArrayXd sum = weighted(at[1]);
    const Eigen::ArrayXd found =
        is_slope ? Eigen::ArrayXd(weighted(at[2]) / sum) : Eigen::ArrayXd(peak + sum.log());
    for (Index i = 0; i < count; ++i) {
      if (sum(i) != 0) result(cells[i]) = found(i);
    }
  }
  return result;
}

}  // namespace kilochain::model
