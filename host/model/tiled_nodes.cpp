#include "host/model/tiled_nodes.hpp"

#include <numeric>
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
  const auto is_input = [&](int id) {
    return !graph[id].varies || graph[id].domain != per_row || graph[id].op == Op::gather;
  };
  for (const int id : graph.closure(nodes_, is_input)) {
    const Expr input = graph.at(id);
    if (is_input(id)) {
      inputs_.push_back({input, &shared_(input->op == Op::gather ? input.input(0) : input)});
    }
  }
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

std::vector<Values> TiledNodes::operator()(const Tile& tile) const {
  Selection part{selection_.table};
  for (const int row : tile.rows) part.rows.push_back(selection_.rows[row]);
  Interpreter interpreter(part, shared_.refinement());
  interpreter.set(probe_, Values::Constant(1, 1, tile.probe));
  for (const Input& input : inputs_) interpreter.set(input.node, slice(input, tile));
  std::vector<Values> values;
  values.reserve(nodes_.size());
  for (const Expr node : nodes_)
    values.push_back(interpreter(node, tile.draws, part.size(per_row)));
  return values;
}

}  // namespace kilochain::model
