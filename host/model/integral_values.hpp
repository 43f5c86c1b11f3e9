// Evaluates abstractions and integrals on the host.
#pragma once

#include <span>
#include <vector>

#include "host/model/interpreter.hpp"

namespace kilochain::model {

/// The bodies of an Abstraction, at arguments that are columns of one length or single numbers.
std::vector<Values> evaluate_bodies(const std::vector<Expr>& bodies, std::vector<Values> arguments,
                                    int refinement = 1);

/// An Op::integral, or one of its slopes, from its inputs' values. Each input has one shape or is a
/// single number. Every panel is cut into `refinement` pieces.
Values integral_values(Expr node, std::span<const Values> inputs, int refinement);

}  // namespace kilochain::model
