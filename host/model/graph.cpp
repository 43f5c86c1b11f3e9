#include "host/model/graph.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "kernels/functions.hpp"
#include "kernels/integral.hpp"
#include "kernels/kepler.hpp"
#include "kernels/normal_tail.hpp"

namespace kilochain::model {
namespace {

std::optional<Expr> simplify_sum(Op op, Expr a, Expr b) {
  if (b.is(0)) return a;
  if (a.is(0)) return op == Op::add ? b : -b;
  if (b->op == Op::negate) return op == Op::add ? a - b.input(0) : a + b.input(0);
  if (op == Op::subtract && a.is(1) && b->op == Op::logistic) return logistic(-b.input(0));
  return std::nullopt;
}

std::optional<Expr> simplify_product(Expr a, Expr b) {
  if (b->op == Op::literal) std::swap(a, b);
  if (a.is(0)) return a;
  if (a.is(1)) return b;
  if (a.is(-1)) return -b;
  return std::nullopt;
}

std::optional<Expr> simplify_log(Expr x) {
  if (x->op == Op::exp) return x.input(0);
  if (x->op == Op::logistic) return -softplus(-x.input(0));
  if (x->op == Op::sqrt) return 0.5 * log(x.input(0));
  if (x->op == Op::divide && x.input(0).is(1)) return -log(x.input(1));
  return std::nullopt;
}

std::optional<Expr> simplify_power(Expr base, Expr exponent) {
  if (exponent->op != Op::literal) return std::nullopt;
  const double n = exponent->value;
  if (n == 0.5) return sqrt(base);
  if (n != std::floor(n) || std::abs(n) > 64) return std::nullopt;
  if (n == 0) return base.constant(1);
  if (n == 1) return base;
  if (n < 0) return 1 / pow(base, -n);
  return std::fmod(n, 2) == 0 ? square(pow(base, n / 2)) : base * pow(base, n - 1);
}

std::optional<Expr> simplify_extreme(Op op, Expr a, Expr b) {
  const double winner = op == Op::maximum ? KILOCHAIN_INFINITY : -KILOCHAIN_INFINITY;
  if (a == b || a.is(winner) || b.is(-winner)) return a;
  return b.is(winner) || a.is(-winner) ? std::optional(b) : std::nullopt;
}

bool passes_gradient(Op op, std::size_t input) {
  constexpr std::array flat{Op::less, Op::less_equal, Op::equal, Op::floor, Op::ceil, Op::detach};
  return std::ranges::count(flat, op) == 0 && (op != Op::where || input > 0);
}

std::optional<Expr> simplify(Op op, const std::vector<Expr>& in) {
  const Expr a = in.front();
  const Expr b = in.back();
  const auto is_literal = [](Expr x) { return x->op == Op::literal; };
  if (op <= Op::where && std::ranges::all_of(in, is_literal)) {
    return a.constant(apply(op, a->value, in[in.size() / 2]->value, b->value));
  }
  switch (op) {
    case Op::add:
    case Op::subtract: return simplify_sum(op, a, b);
    case Op::multiply: return simplify_product(a, b);
    case Op::guarded_multiply: return is_literal(a) ? std::optional(a * b) : std::nullopt;
    case Op::divide:
      if (b.is(1)) return a;
      // One division for the chain, in place of one for each row.
      return b->domain == whole && a->domain != whole ? std::optional(a * (1 / b)) : std::nullopt;
    case Op::negate: return a->op == Op::negate ? std::optional(a.input(0)) : std::nullopt;
    case Op::log: return simplify_log(a);
    case Op::pow: return simplify_power(a, b);
    case Op::minimum:
    case Op::maximum: return simplify_extreme(op, a, b);
    case Op::detach: return a->smooth ? std::nullopt : std::optional(a);
    case Op::where:
      return is_literal(a) || in[1] == b ? std::optional(a.is(0) ? b : in[1]) : std::nullopt;
    case Op::gather: return a->domain < first_grouping ? std::optional(a) : std::nullopt;
    default: return std::nullopt;
  }
}

Domain common_domain(const std::vector<Expr>& inputs) {
  Domain domain = whole;
  for (const Expr input : inputs) {
    if (input->domain != whole) {
      domain = domain == whole || domain == input->domain ? input->domain : per_row;
    }
  }
  return domain;
}

Domain result_domain(Op op, const std::vector<Expr>& inputs, int index) {
  if (is_elementwise(op)) return common_domain(inputs);
  if (op == Op::gather) return per_row;
  return op == Op::scatter || op == Op::group_value ? index : whole;
}

}  // namespace

std::string_view function_name(Op op) {
#define KILOCHAIN_NAME(name) #name,
  static constexpr std::array names {
    KILOCHAIN_UNARY_OPS(KILOCHAIN_NAME)
    KILOCHAIN_BINARY_OPS(KILOCHAIN_NAME)
    "where"
  };
#undef KILOCHAIN_NAME
  return names.at(static_cast<std::size_t>(op));
}

double apply(Op op, double a, double b, double c) {
#define KILOCHAIN_UNARY(name) \
  case Op::name: return kernels::name(a);
#define KILOCHAIN_BINARY(name) \
  case Op::name: return kernels::name(a, b);
  switch (op) {
    KILOCHAIN_UNARY_OPS(KILOCHAIN_UNARY)
    KILOCHAIN_BINARY_OPS(KILOCHAIN_BINARY)
    case Op::where: return kernels::where(a, b, c);
    default: throw std::logic_error("not an operation on numbers");
  }
#undef KILOCHAIN_UNARY
#undef KILOCHAIN_BINARY
}

Graph::Key Graph::key_of(const Node& node) {
  return {node.op, node.index, node.domain, std::bit_cast<std::uint64_t>(node.value), node.inputs};
}

void Graph::rewind(const Mark& mark) {
  for (; nodes_.size() > mark.nodes; nodes_.pop_back()) known_.erase(key_of(nodes_.back()));
  routines_.resize(mark.routines);
  span_ = mark.span;
}

Expr Graph::intern(Node node) {
  const auto [place, added] = known_.try_emplace(key_of(node), size());
  if (added) {
    node.span = span_;
    nodes_.push_back(std::move(node));
  }
  return at(place->second);
}

Expr Graph::literal(double value) { return intern({.op = Op::literal, .value = value}); }

Expr Graph::fresh(Op op, Domain domain, double value) {
  return intern({.op = op, .index = size(), .value = value, .domain = domain});
}

Expr Graph::leaf(Op op, int index, Domain domain) {
  const bool varies =
      op == Op::parameter || op == Op::coordinate || op == Op::argument || op == Op::supplied;
  return intern({.op = op, .index = index, .domain = domain, .varies = varies, .smooth = varies});
}

Expr Graph::make(Op op, std::vector<Expr> inputs, int index) {
  if (const auto simpler = simplify(op, inputs)) return *simpler;
  Node node{.op = op, .index = index, .domain = result_domain(op, inputs, index)};
  // The row loop may see a subset of the table, so its sums are never taken ahead of time.
  node.varies = op == Op::row_sum || op == Op::scatter;
  for (Expr& input : inputs) {
    if (is_elementwise(op) && node.domain == per_row) input = make(Op::gather, {input});
    node.varies = node.varies || input->varies;
    node.smooth = node.smooth || (input->smooth && passes_gradient(op, node.inputs.size()));
    node.inputs.push_back(input.id);
  }
  return intern(std::move(node));
}

int Graph::add_routine(const Routine& routine) {
  const auto number = std::ranges::find(routines_, routine) - routines_.begin();
  if (number == std::ssize(routines_)) routines_.push_back(routine);
  return static_cast<int>(number);
}

std::vector<int> Graph::closure(const std::vector<Expr>& roots,
                                const std::function<bool(int)>& stop) const {
  std::vector<bool> seen(nodes_.size());
  std::vector<int> found;
  const auto reach = [&](int id) {
    if (!seen[id]) found.push_back(id);
    seen[id] = true;
  };
  for (const Expr root : roots) reach(root.id);
  for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert)
    if (!stop || !stop(found[next])) std::ranges::for_each(nodes_[found[next]].inputs, reach);
  }
  std::ranges::sort(found);
  return found;
}

Expr Graph::substitute(Expr root, const std::function<std::optional<Expr>(Expr)>& replace) {
  std::map<int, Expr> rebuilt;
  const auto is_replaced = [&](int id) {
    const auto replacement = replace(at(id));
    if (replacement) rebuilt[id] = *replacement;
    return replacement.has_value();
  };
  for (const int id : closure({root}, is_replaced)) {
    if (rebuilt.contains(id)) continue;
    const Node node = nodes_[id];
    std::vector<Expr> inputs;
    inputs.reserve(node.inputs.size());
    for (const int input : node.inputs) inputs.push_back(rebuilt.at(input));
    rebuilt[id] = inputs.empty() ? at(id) : make(node.op, inputs, node.index);
  }
  return rebuilt.at(root.id);
}

Expr reduce(Op op, std::vector<Expr> terms) {
  for (std::size_t gap = 1; gap < terms.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < terms.size(); i += 2 * gap) {
      terms[i] = terms[i].graph->make(op, {terms[i], terms[i + gap]});
    }
  }
  return terms.at(0);
}

Expr sum_over(Domain domain, Expr term) {
  Graph& graph = *term.graph;
  if (domain == whole) return term;
  if (term->domain == whole) return graph.leaf(Op::count, domain, whole) * term;
  if (domain != per_row) return graph.make(Op::total, {term});
  term = graph.make(Op::gather, {term});
  if (!term->varies) return graph.make(Op::total, {term});

  const Op op = term->op;
  if (op == Op::negate) return -sum_over(domain, term.input(0));
  if (op == Op::add || op == Op::subtract) {
    return graph.make(op, {sum_over(domain, term.input(0)), sum_over(domain, term.input(1))});
  }
  if (op == Op::multiply || op == Op::guarded_multiply) {
    const Expr a = term.input(0);
    const Expr b = term.input(1);
    if (a->domain == whole) return graph.make(op, {a, sum_over(domain, b)});
    if (b->domain == whole && (op == Op::multiply || !a->varies)) {
      return graph.make(op, {sum_over(domain, a), b});
    }
  }
  return graph.make(Op::row_sum, {term});
}

std::optional<double> constant_value(Expr expression) {
  Graph& graph = *expression.graph;
  const Expr folded = graph.substitute(expression, [&](Expr x) {
    return x->op == Op::number ? std::optional(graph.literal(x->value)) : std::nullopt;
  });
  return folded->op == Op::literal ? std::optional(folded->value) : std::nullopt;
}

std::vector<int> cells_read(Expr expression) {
  const Graph& graph = *expression.graph;
  std::vector<int> columns;
  for (const int id :
       graph.closure({expression}, [&](int id) { return graph[id].domain == whole; })) {
    if (graph[id].op == Op::column) columns.push_back(graph[id].index);
  }
  return columns;
}

std::vector<int> leaves_of(const std::vector<Expr>& roots, Op op) {
  std::vector<int> indices;
  if (roots.empty()) return indices;
  const Graph& graph = *roots.front().graph;
  for (const int id : graph.closure(roots)) {
    if (graph[id].op == op) indices.push_back(graph[id].index);
  }
  return indices;
}

}  // namespace kilochain::model
