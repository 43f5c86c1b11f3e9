// The expression graph. Equal expressions are one node, and inputs precede their users.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "host/language/syntax.hpp"
#include "kernels/portable.hpp"

// clang-format off
/// The elementwise operations, by their names in kernels/.
#define KILOCHAIN_UNARY_OPS(F) \
  KILOCHAIN_LIBRARY_FUNCTIONS(F) \
  F(half_sine) F(half_cosine) \
  F(negate) F(square) F(logistic) F(softplus) F(digamma) \
  F(rounding_loss) F(reciprocal_above_one) F(scaled_normal_tail) F(detach)
#define KILOCHAIN_BINARY_OPS(F) \
  F(eccentric_anomaly) \
  F(add) F(subtract) F(multiply) F(divide) F(guarded_multiply) \
  F(pow) F(atan2) F(minimum) F(maximum) \
  F(less) F(less_equal) F(equal)
// clang-format on

namespace kilochain::model {

#define KILOCHAIN_ENUMERATOR(name) name,
enum class Op : std::uint8_t {
  // clang-format off
  KILOCHAIN_UNARY_OPS(KILOCHAIN_ENUMERATOR)
  KILOCHAIN_BINARY_OPS(KILOCHAIN_ENUMERATOR)
  where,
  // clang-format on
  integral,  ///< the log of Routine `index`'s integral, or of zero unless the first input is
             ///< positive
  slope,     ///< the derivative of an integral node by its input `index`
  mixture,   ///< log2 of the sum of 2^input
  share,     ///< the probability of component `index` of a mixture node

  literal,     ///< `value`, compiled in
  number,      ///< `value`, passed at run time
  column,      ///< the table's column `index`
  blank,       ///< whether a cell of column `index` is blank
  count,       ///< the size of domain `index`
  is_group,    ///< 1 for the group with Specification::labels[index]
  setting,     ///< a value that the host adapts between runs
  parameter,   ///< unknown `index`, as the user knows it
  coordinate,  ///< unknown `index`, as the samplers know it
  argument,    ///< argument `index` of an Abstraction
  supplied,    ///< row `index` of kernels::SuppliedRows, which the caller fills

  gather,       ///< each row's value of a group-level input
  group_value,  ///< each group's value of a column that is constant within groups
  total,        ///< the sum over the input's domain, outside the row loop
  row_sum,      ///< the sum over rows, in the row loop
  scatter,      ///< the sum over each group's rows, in the row loop

  // Statistics of the table's used rows, leaving out blanks.
  column_sum,
  column_mean,
  column_sd,
  column_min,
  column_max,
  column_centre,  ///< near the median
  column_spread,  ///< a power of two near the typical distance from the centre
};
#undef KILOCHAIN_ENUMERATOR

constexpr bool is_elementwise(Op op) { return op <= Op::share; }
constexpr bool is_column_statistic(Op op) { return op >= Op::column_sum; }

/// The function in kernels/ that computes an operation up to Op::where.
std::string_view function_name(Op op);

/// One of those operations on plain numbers.
double apply(Op op, double a, double b = 0, double c = 0);

/// What a node has one value for: the whole table, each row, or each group of a grouping.
using Domain = int;
inline constexpr Domain whole = 0;
inline constexpr Domain per_row = 1;
inline constexpr Domain first_grouping = 2;

struct Node {
  Op op = Op::literal;
  std::vector<int> inputs{};
  int index = 0;
  double value = 0;
  Domain domain = whole;
  bool varies = false;  ///< with the parameters; otherwise the table alone fixes it
  bool smooth = false;  ///< whether the gradient goes through it
  syntax::Span span{};  ///< the text that first gave rise to it
};

/// The Gauss-Legendre sum of factor * e^level over [0, 1]. All are nodes in terms of Op::argument
/// leaves: 0 is the variable, and any other is the integral node's input of that number.
struct Routine {
  int nodes;
  int level;
  int factor;
  std::map<int, int> partials;  ///< by argument: the integrand's derivative, over e^level

  bool operator==(const Routine&) const = default;
};

class Graph;

/// A handle on a node, with arithmetic that builds more of them.
struct Expr {
  Graph* graph = nullptr;
  int id = -1;

  const Node* operator->() const;
  Expr input(std::size_t which) const;
  Expr constant(double value) const;
  bool is(double literal) const;
  bool operator==(const Expr&) const = default;
};

class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  int size() const { return static_cast<int>(nodes_.size()); }
  const Node& operator[](int id) const { return nodes_[id]; }
  Expr at(int id) { return {this, id}; }

  struct Mark {
    std::size_t nodes;
    std::size_t routines;
    syntax::Span span;
  };
  Mark mark() const { return {nodes_.size(), routines_.size(), span_}; }
  /// Drops all that was made since the mark.
  void rewind(const Mark& mark);

  /// Nodes made from now on are blamed on this text.
  void set_span(syntax::Span span) { span_ = span; }

  Expr literal(double value);
  /// A leaf that is distinct from every other.
  Expr fresh(Op op, Domain domain, double value = 0);
  Expr leaf(Op op, int index, Domain domain);

  /// Simplifies where that is faster or keeps more digits. Inputs of different groupings meet at
  /// the rows. For `scatter` and `group_value`, `index` is the grouping's domain.
  Expr make(Op op, std::vector<Expr> inputs, int index = 0);

  /// Equal routines get one number.
  int add_routine(const Routine& routine);
  const Routine& routine(int number) const { return routines_[number]; }

  /// The nodes that the roots depend on, in order. It does not look behind those that `stop` at.
  std::vector<int> closure(const std::vector<Expr>& roots,
                           const std::function<bool(int)>& stop = {}) const;

  /// Rebuilds `root` with each node for which `replace` has an answer swapped for that answer.
  Expr substitute(Expr root, const std::function<std::optional<Expr>(Expr)>& replace);

 private:
  using Key = std::tuple<Op, int, Domain, std::uint64_t, std::vector<int>>;

  static Key key_of(const Node& node);
  Expr intern(Node node);

  std::deque<Node> nodes_;  ///< a deque, so that a Node outlasts the making of others
  std::map<Key, int> known_;
  std::deque<Routine> routines_;
  syntax::Span span_;
};

inline const Node* Expr::operator->() const { return &(*graph)[id]; }
inline Expr Expr::input(std::size_t which) const { return {graph, (*this)->inputs[which]}; }
inline Expr Expr::constant(double value) const { return graph->literal(value); }
inline bool Expr::is(double literal) const {
  return (*this)->op == Op::literal && (*this)->value == literal;
}

#define KILOCHAIN_BUILDER(name) \
  inline Expr name(Expr x) { return x.graph->make(Op::name, {x}); }
KILOCHAIN_UNARY_OPS(KILOCHAIN_BUILDER)
#undef KILOCHAIN_BUILDER

#define KILOCHAIN_BUILDER(name, op)                                          \
  inline Expr name(Expr a, Expr b) { return a.graph->make(Op::op, {a, b}); } \
  inline Expr name(Expr a, double b) { return name(a, a.constant(b)); }      \
  inline Expr name(double a, Expr b) { return name(b.constant(a), b); }
#define KILOCHAIN_NAMED_BUILDER(name) KILOCHAIN_BUILDER(name, name)
KILOCHAIN_BINARY_OPS(KILOCHAIN_NAMED_BUILDER)
KILOCHAIN_BUILDER(operator+, add)
KILOCHAIN_BUILDER(operator-, subtract)
KILOCHAIN_BUILDER(operator*, multiply)
KILOCHAIN_BUILDER(operator/, divide)
#undef KILOCHAIN_NAMED_BUILDER
#undef KILOCHAIN_BUILDER

inline Expr operator-(Expr x) { return negate(x); }
inline Expr where(Expr test, Expr yes, Expr no) {
  return test.graph->make(Op::where, {test, yes, no});
}

/// Combines terms pairwise, which keeps the graph shallow. There is at least one.
Expr reduce(Op op, std::vector<Expr> terms);

/// The sum of `term` over a domain. Whatever need not be done for each row is done once.
Expr sum_over(Domain domain, Expr term);

/// The value of an expression that holds nothing but numbers.
std::optional<double> constant_value(Expr expression);

/// The columns whose cell in the row an expression reads, leaving out those of its statistics.
std::vector<int> cells_read(Expr expression);

/// The leaves of one kind that the roots depend on, by their `index`, in order of creation.
std::vector<int> leaves_of(const std::vector<Expr>& roots, Op op);

}  // namespace kilochain::model
