#include "host/model/node_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "host/model/integral.hpp"

namespace kilochain::model {
namespace {

using fmt::format;

std::string arguments_of(Expr node) {
  std::vector<std::string> inputs(node->inputs.size());
  std::ranges::transform(node->inputs, inputs.begin(), name_of);
  return format("{}", fmt::join(inputs, ", "));
}

/// Where a routine's result keeps the derivative by an argument.
long slope_index(const Routine& routine, int argument) {
  return std::distance(routine.partials.begin(), routine.partials.find(argument));
}

std::vector<Expr> bodies_of(Graph& graph, const Routine& routine) {
  std::vector<Expr> bodies{graph.at(routine.level), graph.at(routine.factor)};
  for (const auto& [argument, partial] : routine.partials) bodies.push_back(graph.at(partial));
  return bodies;
}

/// One integral node for each routine, by the routine's number.
void find_integrals(const std::vector<Expr>& roots, std::map<int, Expr>& found) {
  Graph& graph = *roots[0].graph;
  for (const int id : graph.closure(roots, [&](int id) { return !graph[id].varies; })) {
    const Expr node = graph.at(id);
    if (node->op == Op::integral && node->varies && found.emplace(node->index, node).second) {
      find_integrals(bodies_of(graph, graph.routine(node->index)), found);
    }
  }
}

std::string step_code(Expr node) {
  if (node->op == Op::literal) return declare("Real", node, literal_code(node->value, "Real"));
  if (node->op == Op::argument) return declare("Real", node, format("a{}", node->index));
  if (node->op == Op::exp) return declare("Real", node, format("quick_exp(v{})", node->inputs[0]));
  if (node->op == Op::logistic) {
    return declare("Real", node, format("Real(1) / (Real(1) + quick_exp(-v{}))", node->inputs[0]));
  }
  return operation_code(node, "Real", "slopes");
}

std::string integral_function(Expr integral) {
  Graph& graph = *integral.graph;
  const Routine& routine = graph.routine(integral->index);
  std::string arguments = "Real size";
  for (std::size_t i = 1; i < integral->inputs.size(); ++i) arguments += format(", Real a{}", i);
  std::string rule;
  for (const auto& [place, weight] : gauss_legendre(routine.nodes)) {
    rule += format("{{{:.17e}, {:.17e}}},\n", place, weight);
  }
  std::string steps;
  for (const int id : graph.closure(bodies_of(graph, routine))) steps += step_code(graph.at(id));
  std::string slopes;
  for (const auto& [argument, partial] : routine.partials) {
    slopes += format("sum.add_slope({}, v{});\n", slope_index(routine, argument), partial);
  }
  return format(R"(template <class Real, bool slopes>
KILOCHAIN_INTEGRAL_FN Integral<Real, {1}> integral{0}({2}) {{
IntegralSum<Real, {1}> sum;
if (!any(Real(0) < size)) return sum.none();
static const Element<Real> rule[][2] = {{
{3}}};
for (int j = 0; j < {4}; ++j) {{
const Real a0(rule[j][0]);
{5}sum.add(Real(rule[j][1]), v{6}, v{7});
if constexpr (slopes) {{
{8}}}
}}
return sum.finish(size);
}}

)",
                integral->index, std::max<std::size_t>(routine.partials.size(), 1), arguments, rule,
                routine.nodes, steps, routine.level, routine.factor, slopes);
}

}  // namespace

std::string literal_code(double value, std::string_view type) {
  if (std::isnan(value)) return format("splat<{}>(KILOCHAIN_INFINITY * 0)", type);
  if (std::isinf(value))
    return format("splat<{}>({}KILOCHAIN_INFINITY)", type, value < 0 ? "-" : "");
  return format("splat<{}>({:.17e})", type, value);
}

std::string name_of(int id) { return format("v{}", id); }

std::string group_loop(Domain domain, const std::string& body) {
  return format("for (int g = 0; g < size[{}]; ++g) {{\n{}}}\n", domain - first_grouping, body);
}

std::string_view slopes_among(const Graph& graph, const std::vector<int>& nodes) {
  const auto is_slope = [&](int id) { return graph[id].op == Op::slope; };
  return std::ranges::any_of(nodes, is_slope) ? "true" : "false";
}

std::string declare_components(Expr mixture, std::string_view type) {
  return format("Components<{}, {}> c{};\n", type, mixture->inputs.size(), mixture.id);
}

std::string mixture_code(Expr mixture) {
  return format("auto m{0} = c{0}.weigh({{{1}}});\n", mixture.id, arguments_of(mixture));
}

std::string mixture_value_code(Expr mixture, std::string_view type) {
  return format("[[maybe_unused]] {0} v{1} = m{1}.log2_density();\n", type, mixture.id);
}

std::string operation_code(Expr node, std::string_view type, std::string_view slopes) {
  if (node->op == Op::mixture) {
    return declare_components(node, type) + mixture_code(node) + mixture_value_code(node, type);
  }
  if (node->op == Op::integral) {
    return format(
        "auto i{1} = integral{2}<{0}, with_slopes<{0}, {3}>>({4});\n[[maybe_unused]] {0} v{1} = "
        "i{1}.value;\n",
        type, node.id, node->index, slopes, arguments_of(node));
  }
  if (node->op == Op::slope) {
    return format("{} v{} = i{}.slope[{}];\n", type, node.id, node->inputs[0],
                  slope_index(node.graph->routine(node.input(0)->index), node->index));
  }
  if (node->op == Op::share) {
    return format("{} v{} = c{}.share({});\n", type, node.id, node->inputs[0], node->index);
  }
  return format("{} v{} = {}({});\n", type, node.id, function_name(node->op), arguments_of(node));
}

std::string declare(std::string_view type, Expr node, const std::string& value) {
  return format("{} v{} = {};\n", type, node.id, value);
}

std::string integral_functions(const std::vector<Expr>& roots) {
  std::map<int, Expr> integrals;
  find_integrals(roots, integrals);
  std::string code;
  for (const auto& [number, node] : integrals) code += integral_function(node);
  return code;
}

}  // namespace kilochain::model
