#include "host/model/row_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "host/model/integral.hpp"
#include "host/model/node_code.hpp"
#include "host/model/row_loop.hpp"

namespace kilochain::model {
namespace {

using fmt::format;

/// What a loop over rows must read and compute to reach some nodes.
struct RowWork {
  std::vector<Expr> scalars;  ///< the same for every row
  std::vector<Expr> columns;  ///< fixed by the table
  std::vector<Expr> gathers;
  std::vector<Expr> computed;
  std::string_view slopes;
  std::string operations;

  RowWork(Graph& graph, const std::vector<Expr>& roots) {
    const auto is_read = [&](int id) {
      return graph[id].domain == whole || !graph[id].varies || graph[id].op == Op::gather;
    };
    const std::vector<int> nodes = graph.closure(roots, is_read);
    slopes = slopes_among(graph, nodes);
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
    RowBody body;
    std::string end;
    if (mesh) {
      const auto over_nodes = std::ranges::stable_partition(sums, std::not_fn(is_over_nodes));
      start += mesh_densities(*mesh);
      end = mesh_gradient(*mesh, {over_nodes.begin(), over_nodes.end()});
      sums.erase(over_nodes.begin(), over_nodes.end());
      body.guard = format(
          "const auto rough = mesh.add(row, segment.weight, sum{});\nif (!any(rough)) continue;\n",
          graph_.make(Op::row_sum, {mesh->row_term}).id);
    }
    const RowWork work(graph_, terms_of(sums));
    body.computed = work.computed;
    body.slopes = work.slopes;
    for (const Expr column : work.columns) {
      const std::string cell = format("Row(values[row * columns + {}])", column_index(column));
      body.columns.push_back({column, declare("Row", column, cell)});
    }
    std::string open_segment;
    for (const Expr gather : work.gathers) {
      open_segment += format("RunValue<Real, Row> run{}{{at.slots.from({})}};\n", gather.id,
                             code_.slots.offset_code(gather.input(0)));
      const std::string group = group_code(gather.input(0)->domain, "row");
      body.gathers.push_back(
          {gather, declare("Row", gather, format("run{}.of({})", gather.id, group))});
    }
    std::string close_segment;
    for (const Expr sum : sums) {
      const Expr term = sum.input(0);
      const std::string offset = code_.sums.offset_code(sum);
      if (sum->op == Op::scatter) {
        start += group_loop(sum->domain, format("at.partials.set({} + g, Real(0));\n", offset));
        open_segment += format("RunSum<Real, Row> sum{}{{at.partials.from({}), segment.weight}};\n",
                               sum.id, offset);
        body.sums.push_back({term, format("sum{}.add({}, v{});\n", sum.id,
                                          group_code(sum->domain, "row"), term.id)});
        close_segment += format("sum{}.close();\n", sum.id);
        continue;
      }
      const bool mixture =
          !mesh && term->op == Op::mixture && term->varies && term->domain == per_row;
      start += format("Real total{}(0);\n", sum.id);
      open_segment += format("{}Sum<Row> sum{};\n", mixture ? "Mixture" : "Plain", sum.id);
      const std::string addend = mesh ? format("select(rough, v{}, Row(0))", term.id)
                                      : format("{}{}", mixture ? "m" : "v", term.id);
      body.sums.push_back({term, format("sum{} += {};\n", sum.id, addend), mixture});
      close_segment += format("total{0} += weight * sum{0}.template total<Real>();\n", sum.id);
      end += format("at.partials.set({}, total{});\n", offset, sum.id);
    }
    return format(R"({}const int last = at.rows.first_segment(tile + 1, call.tiles);
for (int index = at.rows.first_segment(tile, call.tiles); index < last; ++index) {{
const Segment segment = at.rows.segments[index];
const Real weight(segment.weight);
{}{}{}}}
{})",
                  start, open_segment, row_loop(body), close_segment, end);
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

}  // namespace

std::string row_sums_code(GeneratedCode& code, Graph& graph, int groupings,
                          std::vector<Expr> sums) {
  return RowWriter(code, graph, groupings).rows(std::move(sums));
}

std::string memberships_code(GeneratedCode& code, Graph& graph, int groupings,
                             const std::vector<Expr>& shares) {
  return RowWriter(code, graph, groupings).memberships(shares);
}

}  // namespace kilochain::model
