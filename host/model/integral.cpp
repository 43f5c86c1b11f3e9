#include "host/model/integral.hpp"

#include <boost/math/special_functions/legendre.hpp>
#include <map>
#include <set>
#include <utility>

#include "host/model/differentiate.hpp"
#include "kernels/integral.hpp"

namespace kilochain::model {
namespace {

/// The nodes under the roots that depend on the variable, or on a stand-in.
std::set<int> dependents(const std::vector<Expr>& roots, Expr variable,
                         const std::map<int, Expr>& stand_ins = {}) {
  const Graph& graph = *variable.graph;
  std::set<int> found{variable.id};
  for (const auto& [id, input] : stand_ins) found.insert(id);
  for (const int id : graph.closure(roots, [&](int id) { return id <= variable.id; })) {
    if (std::ranges::any_of(graph[id].inputs, [&](int input) { return found.contains(input); })) {
      found.insert(id);
    }
  }
  return found;
}

/// A sum, as the terms that do not depend on the variable and those that do.
std::pair<Expr, Expr> separate_terms(Expr sum, const std::set<int>& dependent) {
  const Expr zero = sum.constant(0);
  if (!dependent.contains(sum.id)) return {sum, zero};
  if (sum->op != Op::add && sum->op != Op::subtract) return {zero, sum};
  const auto [fixed_left, left] = separate_terms(sum.input(0), dependent);
  const auto [fixed_right, right] = separate_terms(sum.input(1), dependent);
  return {sum.graph->make(sum->op, {fixed_left, fixed_right}),
          sum.graph->make(sum->op, {left, right})};
}

Routine routine_of(const Abstraction& integrand, int nodes) {
  const Expr level = integrand.bodies[0];
  const Expr factor = integrand.bodies[1];
  Routine routine{nodes, level.id, factor.id, {}};
  std::vector<Expr> leaves;
  for (int i = 0; i < std::ssize(integrand.inputs); ++i) {
    if (integrand.inputs[i]->smooth) leaves.push_back(argument_leaf(*level.graph, i + 1));
  }
  const std::vector<Expr> of_level = differentiate(level, leaves).gradient;
  const std::vector<Expr> of_factor = differentiate(factor, leaves).gradient;
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    routine.partials[leaves[k]->index] = (factor * of_level[k] + of_factor[k]).id;
  }
  return routine;
}

}  // namespace

Expr new_variable(Graph& graph) { return graph.leaf(Op::argument, -graph.size() - 1, whole); }

Expr argument_leaf(Graph& graph, int index) { return graph.leaf(Op::argument, index, whole); }

Abstraction abstract(const std::vector<Expr>& roots, Expr variable,
                     const std::map<int, Expr>& stand_ins) {
  Graph& graph = *variable.graph;
  const std::set<int> dependent = dependents(roots, variable, stand_ins);
  Abstraction result;
  std::map<int, Expr> rebuilt{{variable.id, argument_leaf(graph, 0)}};
  // Depth first, so that the inputs' order follows from the form alone.
  const std::function<Expr(Expr)> rebuild = [&](Expr node) {
    if (node->op == Op::literal) return node;
    if (const auto found = rebuilt.find(node.id); found != rebuilt.end()) return found->second;
    if (stand_ins.contains(node.id) || !dependent.contains(node.id)) {
      result.inputs.push_back(stand_ins.contains(node.id) ? stand_ins.at(node.id) : node);
      return rebuilt[node.id] = argument_leaf(graph, static_cast<int>(result.inputs.size()));
    }
    std::vector<Expr> inputs;
    for (const int input : node->inputs) inputs.push_back(rebuild(graph.at(input)));
    return rebuilt[node.id] = graph.make(node->op, inputs, node->index);
  };
  for (const Expr root : roots) result.bodies.push_back(rebuild(root));
  return result;
}

Expr log_integral(Expr size, int nodes, const std::function<Integrand(Expr)>& integrand) {
  Graph& graph = *size.graph;
  const Expr variable = new_variable(graph);
  const auto [level, factor] = integrand(variable);
  const auto [outside, inside] = separate_terms(level, dependents({level}, variable));
  Abstraction loop = abstract({inside, factor}, variable);
  const int routine = graph.add_routine(routine_of(loop, nodes));
  loop.inputs.insert(loop.inputs.begin(), detach(size));
  return where(less(0, size), outside + graph.make(Op::integral, loop.inputs, routine),
               size.constant(kernels::log_zero));
}

Expr called(std::vector<Expr> arguments,
            const std::function<Expr(const std::vector<Expr>&)>& function) {
  Graph& graph = *arguments[0].graph;
  const Expr variable = new_variable(graph);
  std::map<int, Expr> stand_ins;
  for (Expr& argument : arguments) {
    if (!argument->smooth) continue;
    const Expr input = std::exchange(argument, new_variable(graph));
    stand_ins[argument.id] = input;
  }
  const Expr result = function(arguments);
  if (stand_ins.empty()) return result;
  Abstraction call = abstract({result, graph.literal(1)}, variable, stand_ins);
  const int routine = graph.add_routine(routine_of(call, 1));
  call.inputs.insert(call.inputs.begin(), graph.literal(1));
  return graph.make(Op::integral, call.inputs, routine);
}

int cost_of(Expr term) {
  Graph& graph = *term.graph;
  int cost = 1;
  for (const int id : graph.closure({term})) {
    const bool in_loop =
        graph[id].op == Op::integral && (graph[id].domain != whole || term->domain == whole);
    if (!in_loop) continue;
    const Routine& routine = graph.routine(graph[id].index);
    cost += (routine.nodes + 1) / 2 * cost_of(graph.at(routine.level));
  }
  return cost;
}

std::vector<Abscissa> gauss_legendre(int nodes, int pieces) {
  std::vector<Abscissa> rule;
  for (const double zero : boost::math::legendre_p_zeros<double>(nodes)) {
    const double slope = boost::math::legendre_p_prime(nodes, zero);
    const double weight = 1 / ((1 - zero * zero) * slope * slope * pieces);
    for (int piece = 0; piece < pieces; ++piece) {
      rule.push_back({(piece + (1 + zero) / 2) / pieces, weight});
      if (zero > 0) rule.push_back({(piece + (1 - zero) / 2) / pieces, weight});
    }
  }
  return rule;
}

}  // namespace kilochain::model
