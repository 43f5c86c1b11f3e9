// Differentiates an observed expression by its column, and checks that it is one-to-one.
#include "host/compare/jacobian.hpp"

#include <algorithm>

#include "host/model/differentiate.hpp"

namespace kilochain::model {
namespace {

using Eigen::ArrayXd;

/// The order of the values is checked at the rows, and at this many points across their range.
constexpr int grid_points = 1024;
/// Rounding may reverse neighbouring values by this share of their size.
constexpr double rounding = 1e-14;

/// `value` as a function of a parameter that takes the column's place, so that it has a derivative
/// and the interpreter can evaluate it anywhere.
class ColumnFunction {
 public:
  ColumnFunction(TableModel& model, Expr value)
      : constants_(model.constants()),
        x_(value.graph->leaf(Op::parameter, static_cast<int>(model.specification().unknowns.size()),
                             whole)),
        y_(value.graph->substitute(value, [&](Expr node) -> std::optional<Expr> {
          if (node->domain == whole) return node;
          if (node->op == Op::blank) return node.constant(0);
          return node->op == Op::column ? std::optional(x_) : std::nullopt;
        })) {}

  ArrayXd values(const ArrayXd& x) const { return evaluate(y_, x); }
  ArrayXd slopes(const ArrayXd& x) const {
    return evaluate(differentiate(y_, {x_}).gradient[0], x);
  }

 private:
  ArrayXd evaluate(Expr node, const ArrayXd& x) const {
    Interpreter interpreter = constants_.for_draws();
    interpreter.set(x_, x);
    return interpreter(node, x.size(), 1);
  }

  Interpreter& constants_;
  Expr x_;
  Expr y_;
};

bool is_monotone(const ColumnFunction& function, const ArrayXd& rows, double direction) {
  ArrayXd x(rows.size() + grid_points);
  x << rows, ArrayXd::LinSpaced(grid_points, rows.minCoeff(), rows.maxCoeff());
  std::sort(x.begin(), x.end());
  const ArrayXd y = direction * function.values(x);
  const auto later = y.tail(y.size() - 1);
  return y.allFinite() && (later - y.head(later.size()) >= -rounding * later.abs()).all();
}

}  // namespace

std::vector<int> columns_read(Expr value) {
  const Graph& graph = *value.graph;
  std::vector<int> columns;
  for (const int id : graph.closure({value}, [&](int id) { return graph[id].domain == whole; })) {
    if (graph[id].op == Op::column || graph[id].op == Op::blank) columns.push_back(graph[id].index);
  }
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

std::optional<ArrayXd> log_slopes(TableModel& model, Expr value, int column) {
  const ArrayXd x = model.constants()(value.graph->leaf(Op::column, column, per_row)).reshaped();
  if (!x.allFinite()) return std::nullopt;
  const ColumnFunction function(model, value);
  const ArrayXd slopes = function.slopes(x);
  const double direction = slopes(0) < 0 ? -1 : 1;
  const ArrayXd logs = (direction * slopes).log();
  return logs.allFinite() && is_monotone(function, x, direction) ? std::optional(logs)
                                                                 : std::nullopt;
}

}  // namespace kilochain::model
