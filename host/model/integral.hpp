// Integrals as nodes of the graph. The integrand stays a loop, which is compiled once.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "host/model/graph.hpp"

namespace kilochain::model {

/// Expressions of one variable, cut loose from the rest of the graph.
struct Abstraction {
  /// In terms of Op::argument leaves: the variable is 0, and inputs[i] is i + 1.
  std::vector<Expr> bodies;
  /// What the expressions read that does not depend on the variable.
  std::vector<Expr> inputs;
};

/// A leaf to write such expressions in.
Expr new_variable(Graph& graph);
Expr argument_leaf(Graph& graph, int index);
/// Expressions of one form get the same bodies, whatever their inputs.
/// Each of `stand_ins` is a later variable that takes the place of the input beside it.
Abstraction abstract(const std::vector<Expr>& roots, Expr variable,
                     const std::map<int, Expr>& stand_ins = {});

/// factor * e^level, with a factor of zero or more.
struct Integrand {
  Expr level;
  Expr factor;
};

/// The log of the integral from 0 to 1, by a Gauss-Legendre rule. Where `size` is not positive it
/// is kernels::log_zero, and costs next to nothing.
Expr log_integral(Expr size, int nodes, const std::function<Integrand(Expr)>& integrand);

/// A logarithm that is a long function of some arguments. It becomes an integral with one node, so
/// that all of a mixture's components share one copy of its code.
Expr called(std::vector<Expr> arguments,
            const std::function<Expr(const std::vector<Expr>&)>& function);

/// The work for one row, in units of a density that needs no quadrature.
int cost_of(Expr term);

struct Abscissa {
  double place;
  double weight;
};

/// The Gauss-Legendre rule on each of `pieces` equal parts of [0, 1].
std::vector<Abscissa> gauss_legendre(int nodes, int pieces = 1);

}  // namespace kilochain::model
