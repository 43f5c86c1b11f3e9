// The C++ of single nodes, and of the functions that integrals call.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/model/graph.hpp"

namespace kilochain::model {

std::string name_of(int id);
std::string literal_code(double value, std::string_view type);
std::string declare(std::string_view type, Expr node, const std::string& value);

/// The statements, for each group `g` of a grouping.
std::string group_loop(Domain domain, const std::string& body);

/// Whether the integrals among these nodes must find their derivatives, as a template argument.
std::string_view slopes_among(const Graph& graph, const std::vector<int>& nodes);

/// The line that computes an elementwise node from the variables of its inputs. They are not
/// `const`, because GCC would then keep each pack in memory through its early passes.
std::string operation_code(Expr node, std::string_view type, std::string_view slopes);

/// The parts of that for a mixture node, with its Components `c`, MixtureRow `m` and value `v`.
std::string declare_components(Expr mixture, std::string_view type);
std::string mixture_code(Expr mixture);
std::string mixture_value_code(Expr mixture, std::string_view type);

/// A function for each routine that the roots need, after those that it calls.
std::string integral_functions(const std::vector<Expr>& roots);

}  // namespace kilochain::model
