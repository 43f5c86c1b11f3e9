#include "host/model/tiled_nodes.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace kilochain::model {

std::vector<int> run_of_rows(Eigen::Index first, Eigen::Index last) {
  std::vector<int> rows(last - first);
  std::iota(rows.begin(), rows.end(), static_cast<int>(first));
  return rows;
}

TiledNodes::TiledNodes(const Selection& selection, Interpreter drawn, std::vector<Expr> nodes)
    : selection_(selection),
      nodes_(std::move(nodes)),
      probe_(probe_leaf(*nodes_.at(0).graph)),
      shared_(std::move(drawn)) {
  Graph& graph = *probe_.graph;
  for (Expr& node : nodes_) node = graph.make(Op::gather, {node});
  for (const int id : graph.closure(nodes_, [&](int id) { return is_input(id); })) {
    const Expr input = graph.at(id);
    if (is_input(id)) {
      inputs_.push_back({input, &shared_(input->op == Op::gather ? input.input(0) : input)});
    }
  }
}

bool TiledNodes::is_input(int id) const {
  const Node& node = (*probe_.graph)[id];
  return !node.varies || node.domain != per_row || node.op == Op::gather;
}

Values TiledNodes::slice(const Input& input, const Tile& tile) const {
  std::vector<int> items = input.node->domain == whole ? std::vector{0} : tile.rows;
  if (input.node->op == Op::gather) {
    const Grouping& grouping = selection_.groupings[input.node.input(0)->domain - first_grouping];
    for (int& item : items) item = grouping.of_row[item];
  }
  const Values& all = *input.values;
  const bool alike = all.rows() == 1;
  Values part(alike ? 1 : tile.draws, std::ssize(items));
  for (Eigen::Index i = 0; i < part.cols(); ++i) {
    part.col(i) = all.col(items[i]).segment(alike ? 0 : tile.first_draw, part.rows());
  }
  return part;
}

Selection TiledNodes::rows_of(const Tile& tile) const {
  Selection part{selection_.table};
  for (const int row : tile.rows) part.rows.push_back(selection_.rows[row]);
  return part;
}

Interpreter TiledNodes::interpreter_of(const Selection& part, const Tile& tile) const {
  Interpreter interpreter(part, shared_.refinement());
  interpreter.set(probe_, Values::Constant(1, 1, tile.probe));
  for (const Input& input : inputs_) interpreter.set(input.node, slice(input, tile));
  return interpreter;
}

TiledNodes::Unprobed TiledNodes::unprobed(const Tile& tile) const {
  Graph& graph = *probe_.graph;
  const Selection part = rows_of(tile);
  Interpreter interpreter = interpreter_of(part, tile);
  std::set<int> probed{probe_.id};
  const auto is_probed = [&](int id) { return probed.contains(id); };
  Unprobed known;
  for (const int id : graph.closure(nodes_, [&](int id) { return is_input(id); })) {
    if (std::ranges::any_of(graph[id].inputs, is_probed)) {
      probed.insert(id);
    } else if (graph[id].op == Op::integral && !is_input(id)) {
      known.emplace_back(graph.at(id), interpreter(graph.at(id)));
    }
  }
  return known;
}

std::vector<Values> TiledNodes::operator()(const Tile& tile, const Unprobed& known) const {
  const Selection part = rows_of(tile);
  Interpreter interpreter = interpreter_of(part, tile);
  for (const auto& [node, values] : known) interpreter.set(node, values);
  std::vector<Values> values;
  values.reserve(nodes_.size());
  for (const Expr node : nodes_)
    values.push_back(interpreter(node, tile.draws, part.size(per_row)));
  return values;
}

}  // namespace kilochain::model
