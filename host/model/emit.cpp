#include "host/model/emit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/model/integral.hpp"
#include "host/model/node_code.hpp"
#include "host/model/row_code.hpp"
#include "kernels/density.hpp"

namespace kilochain::model {
namespace {

using fmt::format;

/// Where a layout keeps a node, inside a loop over groups if it has a value for each.
std::string place_in(auto& layout, Expr node) {
  return layout.offset_code(node) + (node->domain == whole ? "" : " + g");
}

bool is_row_loop_result(Expr node) {
  return node->op == Op::row_sum || node->op == Op::scatter || node->op == Op::supplied;
}

/// A statement, with {} for the variable of `value`, that is made for each item of a domain.
struct Output {
  std::string statement;
  Expr value;
  Domain domain = whole;
};

/// Writes the float64 work of one chain: `prepare`, or `finish`.
///
/// A sum over groups can only be used after its loop has ended, so the work comes in steps: the
/// scalars that are ready, then a loop over each grouping. Loops recompute what they need.
class ChainWriter {
 public:
  ChainWriter(GeneratedCode& code, Graph& graph, const std::vector<Output>& outputs, bool finishing)
      : code_(code), graph_(graph), outputs_(outputs) {
    std::vector<Expr> roots;
    roots.reserve(outputs.size());
    for (const Output& output : outputs) roots.push_back(output.value);
    if (finishing) find_prepared(roots);
    needed_ = graph.closure(roots, [&](int id) { return is_given(graph.at(id)); });
    for (const int id : needed_) {
      int& step = step_[id];
      if (is_given(graph.at(id))) continue;
      for (const int input : graph[id].inputs) step = std::max(step, step_.at(input));
      if (graph[id].op == Op::total) ++step;
      last_step_ = std::max(last_step_, step);
    }
  }

  std::string body() {
    std::string text;
    for (int step = 0; step <= last_step_; ++step) {
      std::map<Domain, std::vector<Output>> loops;
      for (const int id : needed_) {
        const Expr node = graph_.at(id);
        const bool adds_up = node->op == Op::total && node->varies && !is_given(node);
        if (adds_up && step_.at(id) == step + 1) {
          text += format("Real v{}(0);\n", id);
          loops[node.input(0)->domain].push_back({format("v{} += {{}};\n", id), node.input(0)});
        }
        if (!adds_up && node->domain == whole && step_.at(id) == step) text += definition(node);
      }
      for (const Output& output : outputs_) {
        if (step_.at(output.value.id) == step) loops[output.domain].push_back(output);
      }
      for (const auto& [domain, outputs] : loops) text += statements(domain, outputs);
    }
    return text;
  }

 private:
  /// The scalars that do not depend on the row loop were computed by `prepare`.
  void find_prepared(const std::vector<Expr>& roots) {
    std::set<int> after_rows;
    const auto is_after_rows = [&](int id) { return after_rows.contains(id); };
    for (const int id :
         graph_.closure(roots, [&](int id) { return is_row_loop_result(graph_.at(id)); })) {
      const Expr node = graph_.at(id);
      if (is_row_loop_result(node) || std::ranges::any_of(node->inputs, is_after_rows)) {
        after_rows.insert(id);
      } else if (node->domain == whole && node->varies && node->op != Op::coordinate &&
                 node->op != Op::mixture) {
        prepared_.insert(id);
      }
    }
  }

  bool is_given(Expr node) const {
    return !node->varies || is_row_loop_result(node) || prepared_.contains(node.id);
  }

  std::string definition(Expr node) {
    if (node->op == Op::literal) return declare("Real", node, literal_code(node->value, "Real"));
    if (!node->varies) {
      return declare("Real", node,
                     format("Real(at.rows.constants[{}])", place_in(code_.constants, node)));
    }
    if (node->op == Op::coordinate) {
      return declare("Real", node, format("at.position[{}]", place_in(code_.coordinates, node)));
    }
    if (node->op == Op::supplied)
      return declare("Real", node, format("at.partials[{}]", node->index));
    if (is_row_loop_result(node)) {
      return declare("Real", node,
                     format("sum_of_tiles(call, at, {})", place_in(code_.sums, node)));
    }
    if (prepared_.contains(node.id)) {
      return declare("Real", node, format("at.slots[{}]", place_in(code_.slots, node)));
    }
    return operation_code(node, "Real", slopes_among(graph_, needed_));
  }

  std::string statements(Domain domain, const std::vector<Output>& outputs) {
    std::vector<Expr> roots;
    std::string uses;
    for (const Output& output : outputs) {
      roots.push_back(output.value);
      uses += format(fmt::runtime(output.statement), name_of(output.value.id));
    }
    if (domain == whole) return uses;
    std::string text;
    const auto stop = [&](int id) { return graph_[id].domain == whole || is_given(graph_.at(id)); };
    for (const int id : graph_.closure(roots, stop)) {
      if (graph_[id].domain != whole) text += definition(graph_.at(id));
    }
    return group_loop(domain, text + uses);
  }

  GeneratedCode& code_;
  Graph& graph_;
  const std::vector<Output>& outputs_;
  std::set<int> prepared_;
  std::vector<int> needed_;
  std::map<int, int> step_;
  int last_step_ = 0;
};

std::vector<Output> gradient_outputs(GeneratedCode& code, const Posterior& posterior,
                                     std::string_view target, const std::vector<Expr>& gradient) {
  std::vector<Output> outputs;
  for (std::size_t i = 0; i < gradient.size(); ++i) {
    const Expr leaf = posterior.coordinates[i].leaf;
    outputs.push_back({format("at.{}.set({}, {{}});\n", target, place_in(code.coordinates, leaf)),
                       gradient[i], leaf->domain});
  }
  return outputs;
}

std::string on_gradients(std::string_view test, const std::string& with,
                         const std::string& without) {
  return format("{} {{\n{}}} else {{\n{}}}\n", test, with, without);
}

/// A MixtureSum multiplies as many row sums as fit in a float32.
int segment_rows(const GeneratedCode& code) {
  std::size_t components = 2;
  for (const Expr sum : code.sums.nodes()) {
    if (sum.input(0)->op == Op::mixture)
      components = std::max(components, sum.input(0)->inputs.size());
  }
  return static_cast<int>(126 / std::log2(components));
}

}  // namespace

GeneratedCode emit(const Posterior& given, int groupings, std::optional<MeshForm> mesh) {
  Graph& graph = *given.log_prior.graph;
  GeneratedCode code;
  code.mesh = std::move(mesh);
  const Posterior posterior = code.mesh ? code.mesh->rewritten(given) : given;
  std::vector<Expr> roots{posterior.log_prior, posterior.log_likelihood};
  if (code.mesh)
    roots.insert(roots.end(), {code.mesh->density, code.mesh->below, code.mesh->above});
  for (const Expr term : posterior.pointwise) {
    if (term->domain == per_row) code.row_cost += cost_of(term) - 1;
  }
  for (const int i : posterior.order) code.coordinates.add(posterior.coordinates[i].leaf);

  // Each step is written before the one that it depends on, which then knows what to provide.
  const Output value{"log_likelihood += {};\n", posterior.log_likelihood};
  const std::string finish_value = ChainWriter(code, graph, {value}, true).body();
  const std::vector<Expr> value_sums = code.sums.nodes();
  auto outputs =
      gradient_outputs(code, posterior, "likelihood_gradient", posterior.likelihood_gradient);
  outputs.push_back(value);
  outputs.push_back({"if (call.single) log_likelihood += {};\n", posterior.rounding_correction});
  const std::string finish = on_gradients(
      "if (call.gradients)", ChainWriter(code, graph, outputs, true).body(), finish_value);

  const std::string rows_value = row_sums_code(code, graph, groupings, value_sums);
  const std::string rows =
      on_gradients("if constexpr (gradients)",
                   row_sums_code(code, graph, groupings, code.sums.nodes()), rows_value);
  const std::string memberships = memberships_code(code, graph, groupings, posterior.shares);

  outputs = gradient_outputs(code, posterior, "prior_gradient", posterior.prior_gradient);
  outputs.push_back({"at.point.set(PointRows::log_prior, {});\n", posterior.log_prior});
  for (const Expr slot : code.slots.nodes()) {
    outputs.push_back(
        {format("at.slots.set({}, {{}});\n", place_in(code.slots, slot)), slot, slot->domain});
  }
  if (posterior.log_likelihood->op == Op::supplied) {
    int row = kernels::SuppliedRows{static_cast<int>(posterior.coordinates.size())}.values();
    for (const Coordinate& coordinate : posterior.coordinates)
      outputs.push_back({format("at.partials.set({}, {{}});\n", row++), coordinate.value});
  }
  const std::string prepare = ChainWriter(code, graph, outputs, false).body();

  code.segment_rows = segment_rows(code);
  code.source = format(
      R"(#include "kernels/integral.hpp"
#include "kernels/mesh.hpp"
#include "kernels/normal_tail.hpp"
#include "kernels/runs.hpp"
namespace kilochain::kernels {{
{7}struct Generated {{
static constexpr int columns = {0};

template <class Real>
static KILOCHAIN_FN void prepare(const DensityCall& call, int chain) {{
const Frame<Real> at(call, chain);
{1}
{3}}}

template <class Real, class Row, bool gradients>
static KILOCHAIN_FN void rows(const DensityCall& call, int chain, int tile) {{
const Frame<Real> at(call, chain, tile);
{1}
{2}
{4}}}

template <class Real>
static KILOCHAIN_FN void finish(const DensityCall& call, int chain) {{
const Frame<Real> at(call, chain);
{1}
Real log_likelihood(0);
{5}at.point.set(PointRows::log_likelihood, log_likelihood);
}}

template <class Real, class Row>
static KILOCHAIN_FN void memberships(const MembershipCall& members, int row) {{
const Frame<Real> at(members.density, 0);
{1}
{2}
{6}}}
}};
}}  // namespace kilochain::kernels
)",
      code.columns.size(), "[[maybe_unused]] const int* const size = at.size;",
      "[[maybe_unused]] const auto* const values = at.rows.template values<Row>();", prepare, rows,
      finish, memberships, integral_functions(roots));
  return code;
}

}  // namespace kilochain::model
