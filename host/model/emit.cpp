#include "host/model/emit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "host/model/integral.hpp"
#include "host/model/node_code.hpp"
#include "kernels/density.hpp"

namespace kilochain::model {
namespace {

using fmt::format;

std::string group_loop(Domain domain, const std::string& body) {
  return format("for (int g = 0; g < size[{}]; ++g) {{\n{}}}\n", domain - first_grouping, body);
}

/// Where a layout keeps a node, inside a loop over groups if it has a value for each.
std::string place_in(Layout& layout, Expr node) {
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

/// What a loop over rows must read and compute to reach some nodes.
struct RowWork {
  std::vector<Expr> scalars;  ///< the same for every row
  std::vector<Expr> columns;  ///< fixed by the table
  std::vector<Expr> gathers;
  std::vector<Expr> computed;
  std::string operations;

  RowWork(Graph& graph, const std::vector<Expr>& roots) {
    const auto is_read = [&](int id) {
      return graph[id].domain == whole || !graph[id].varies || graph[id].op == Op::gather;
    };
    const std::vector<int> nodes = graph.closure(roots, is_read);
    const std::string_view slopes = slopes_among(graph, nodes);
    for (const int id : nodes) {
      const Expr node = graph.at(id);
      if (node->op == Op::argument) continue;  // a mesh's leaf
      if (!is_read(id)) {
        computed.push_back(node);
        operations += operation_code(node, "Row", slopes);
      } else {
        (node->domain == whole ? scalars : node->varies ? gathers : columns).push_back(node);
      }
    }
  }
};

/// The work that leads to a mixture's levels, if it is a long chain of divisions and logarithms. A
/// processor that has all of a row waiting on that chain has no room to start the next, so the
/// chain gets a loop of its own, over a few rows at a time.
struct EarlyWork {
  std::string operations;
  std::vector<Expr> kept;  ///< for the rest of the row's work
  std::string rest;
};

std::optional<EarlyWork> early_work(Graph& graph, const std::vector<Expr>& terms) {
  const std::vector<Expr> all = RowWork(graph, terms).computed;
  const auto count = [](const std::vector<Expr>& nodes, Op op) {
    return std::ranges::count(nodes, op, [](Expr x) { return x->op; });
  };
  if (count(all, Op::mixture) != 1 || count(all, Op::integral) > 0) return std::nullopt;
  std::vector<Expr> inputs;
  for (const Expr node : all) {
    if (node->op != Op::mixture) continue;
    for (const int input : node->inputs) inputs.push_back(graph.at(input));
  }
  const RowWork first(graph, inputs);
  if (count(first.computed, Op::log) == 0) return std::nullopt;
  // Sums and products are quicker to repeat than to store.
  const auto is_kept = [&](Expr node) {
    constexpr std::array cheap{Op::add, Op::subtract, Op::multiply, Op::square, Op::negate};
    return std::ranges::count(first.computed, node) > 0 &&
           (std::ranges::count(cheap, node->op) == 0 || std::ranges::count(inputs, node) > 0);
  };
  EarlyWork early{first.operations, {}, {}};
  for (const int id : graph.closure(terms, [&](int id) { return is_kept(graph.at(id)); })) {
    const Expr node = graph.at(id);
    if (is_kept(node)) {
      early.kept.push_back(node);
    } else if (std::ranges::count(all, node) > 0) {
      early.rest += operation_code(node, "Row", "false");
    }
  }
  return early;
}

std::string row_loop(const std::string& reads, const RowWork& work, const std::string& add_row,
                     const std::optional<EarlyWork>& early) {
  if (!early) {
    return format(
        "KILOCHAIN_ROW_LOOP for (long row = segment.begin; row < segment.end; ++row) "
        "{{\n{}{}{}}}\n",
        reads, work.operations, add_row);
  }
  std::string keep;
  std::string recall;
  for (std::size_t k = 0; k < early->kept.size(); ++k) {
    keep += format("kept[row - first][{}] = v{};\n", k, early->kept[k].id);
    recall += declare("Row", early->kept[k], format("kept[row - first][{}]", k));
  }
  return format(R"(constexpr int batch = lanes<Row> > 1 ? 16 : 1;
KILOCHAIN_ROW_LOOP for (long first = segment.begin; first < segment.end; first += batch) {{
const long end = batch == 1 || first + batch < segment.end ? first + batch : segment.end;
Row kept[batch][{0}];
for (long row = first; row < end; ++row) {{
{1}{2}{3}}}
for (long row = first; row < end; ++row) {{
{1}{4}{5}{6}}}
}}
)",
                early->kept.size(), reads, early->operations, keep, recall, early->rest, add_row);
}

class RowWriter {
 public:
  RowWriter(GeneratedCode& code, Graph& graph, int groupings)
      : code_(code), graph_(graph), groupings_(groupings) {}

  /// Lanes are chains, and all read the same row.
  std::string rows(std::vector<Expr> sums) {
    const std::optional<MeshForm>& mesh = code_.mesh;
    std::vector<Expr> terms = terms_of(sums);
    if (mesh) terms.insert(terms.end(), {mesh->density, mesh->below, mesh->above});
    std::string start = scalars(RowWork(graph_, terms), "convert<Row>(at.slots[{}])");
    std::string reads;
    std::string end;
    if (mesh) {
      const auto over_nodes = std::ranges::stable_partition(sums, std::not_fn(is_over_nodes));
      start += mesh_densities(*mesh);
      end = mesh_gradient(*mesh, {over_nodes.begin(), over_nodes.end()});
      sums.erase(over_nodes.begin(), over_nodes.end());
      reads = format(
          "const auto rough = mesh.add(row, segment.weight, sum{});\nif (!any(rough)) continue;\n",
          graph_.make(Op::row_sum, {mesh->row_term}).id);
    }
    const RowWork work(graph_, terms_of(sums));
    for (const Expr column : work.columns) {
      reads +=
          declare("Row", column, format("Row(values[row * columns + {}])", column_index(column)));
    }
    std::string open_segment;
    for (const Expr gather : work.gathers) {
      open_segment += format("RunValue<Real, Row> run{}{{at.slots.from({})}};\n", gather.id,
                             code_.slots.offset_code(gather.input(0)));
      reads +=
          declare("Row", gather,
                  format("run{}.of({})", gather.id, group_code(gather.input(0)->domain, "row")));
    }
    std::string add_row;
    std::string close_segment;
    for (const Expr sum : sums) {
      const Expr term = sum.input(0);
      const std::string offset = code_.sums.offset_code(sum);
      if (sum->op == Op::scatter) {
        start += group_loop(sum->domain, format("at.partials.set({} + g, Real(0));\n", offset));
        open_segment += format("RunSum<Real, Row> sum{}{{at.partials.from({}), segment.weight}};\n",
                               sum.id, offset);
        add_row += format("sum{}.add({}, v{});\n", sum.id, group_code(sum->domain, "row"), term.id);
        close_segment += format("sum{}.close();\n", sum.id);
        continue;
      }
      const bool mixture =
          !mesh && term->op == Op::mixture && term->varies && term->domain == per_row;
      start += format("Real total{}(0);\n", sum.id);
      open_segment += format("{}Sum<Row> sum{};\n", mixture ? "Mixture" : "Plain", sum.id);
      add_row += mesh ? format("sum{} += select(rough, v{}, Row(0));\n", sum.id, term.id)
                      : format("sum{} += {}{};\n", sum.id, mixture ? "m" : "v", term.id);
      close_segment += format("total{0} += weight * sum{0}.template total<Real>();\n", sum.id);
      end += format("at.partials.set({}, total{});\n", offset, sum.id);
    }
    return format(R"({}const int last = at.rows.first_segment(tile + 1, call.tiles);
for (int index = at.rows.first_segment(tile, call.tiles); index < last; ++index) {{
const Segment segment = at.rows.segments[index];
const Real weight(segment.weight);
{}{}{}}}
{})",
                  start, open_segment,
                  row_loop(reads, work, add_row, early_work(graph_, terms_of(sums))), close_segment,
                  end);
  }

  /// Lanes are rows, and all read the same draw.
  std::string memberships(const std::vector<Expr>& shares) {
    if (shares.empty()) return "";
    const RowWork work(graph_, shares);
    const std::string lanes_row = "row_in_lane(at.rows, row, lane)";
    std::string reads;
    for (const Expr column : work.columns) {
      reads += declare("Row", column,
                       format("by_lane<Row>([&](int lane) {{ return values[{} * columns + {}]; }})",
                              lanes_row, column_index(column)));
    }
    std::string body = scalars(work, "splat<Row>(at.slots.in_lane({}, draw))");
    for (const Expr gather : work.gathers) {
      body += declare(
          "Row", gather,
          format("by_lane<Row>([&](int lane) {{ return at.slots.in_lane({} + {}, draw); }})",
                 code_.slots.offset_code(gather.input(0)),
                 group_code(gather.input(0)->domain, lanes_row)));
    }
    body += work.operations;
    std::vector<std::string> names;
    names.reserve(shares.size());
    for (const Expr share : shares) names.push_back(name_of(share.id));
    return format(
        "{}MembershipSum<Real, Row, {}> sum(members, row);\n"
        "for (int draw = 0; draw < members.draws; ++draw) {{\n{}sum.add(draw, {{{}}});\n}}\n"
        "sum.finish();\n",
        reads, shares.size(), body, fmt::join(names, ", "));
  }

 private:
  static std::vector<Expr> terms_of(std::vector<Expr> sums) {
    for (Expr& sum : sums) sum = sum.input(0);
    return sums;
  }

  std::string mesh_densities(const MeshForm& mesh) const {
    return format(R"(MeshSums<Row, gradients> mesh(at.rows.mesh);
for (int node = 0; node < mesh.nodes(); ++node) {{
Row v{} = mesh.place(node);
{}mesh.set_density(node, v{});
}}
mesh.complete(v{}, v{});
)",
                  mesh.leaves.place.id, RowWork(graph_, {mesh.density}).operations, mesh.density.id,
                  mesh.below.id, mesh.above.id);
  }

  std::string mesh_gradient(const MeshForm& mesh, const std::vector<Expr>& sums) {
    if (sums.empty()) return "";
    std::string open;
    std::string add;
    std::string close;
    for (const Expr sum : sums) {
      open += format("Row sum{}(0);\n", sum.id);
      add += format("sum{} += v{};\n", sum.id, sum.input(0).id);
      close += format("at.partials.set({}, convert<Real>(sum{}));\n", code_.sums.offset_code(sum),
                      sum.id);
    }
    const auto& [place, pull, pull_below, pull_above] = mesh.leaves;
    return format(R"({}mesh.reverse();
for (int node = 0; node < mesh.nodes(); ++node) {{
Row v{} = mesh.place(node), v{} = mesh.pull(node);
Row v{} = mesh.pull_of(MeshSlots::below, node), v{} = mesh.pull_of(MeshSlots::above, node);
{}{}}}
{})",
                  open, place.id, pull.id, pull_below.id, pull_above.id,
                  RowWork(graph_, terms_of(sums)).operations, add, close);
  }

  std::string scalars(const RowWork& work, std::string_view read_slot) {
    std::string text;
    for (const Expr scalar : work.scalars) {
      std::string value = literal_code(scalar->value, "Row");
      if (scalar->varies) {
        value = format(fmt::runtime(read_slot), code_.slots.offset_code(scalar));
      } else if (scalar->op != Op::literal) {
        value = format("splat<Row>(at.rows.constants[{}])", code_.constants.offset_code(scalar));
      }
      text += declare("Row", scalar, value);
    }
    return text;
  }

  long column_index(Expr column) {
    if (std::ranges::count(code_.columns, column) == 0) code_.columns.push_back(column);
    return std::ranges::find(code_.columns, column) - code_.columns.begin();
  }

  std::string group_code(Domain domain, const std::string& row) const {
    return format("at.rows.groups[{} * {} + {}]", row, groupings_, domain - first_grouping);
  }

  GeneratedCode& code_;
  Graph& graph_;
  int groupings_;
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
  for (const int i : posterior.order) code.coordinates.entry(posterior.coordinates[i].leaf);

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

  RowWriter row_writer(code, graph, groupings);
  const std::string rows_value = row_writer.rows(value_sums);
  const std::string rows =
      on_gradients("if constexpr (gradients)", row_writer.rows(code.sums.nodes()), rows_value);
  const std::string memberships = row_writer.memberships(posterior.shares);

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
