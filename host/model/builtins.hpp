// The operators and functions of the model language.
#pragma once

#include <vector>

#include "host/model/specification.hpp"

namespace kilochain::model {

/// A scalar, which has one item, or a vector.
struct Value {
  std::vector<Expr> items{};
  bool is_vector = false;
};

/// The operands of each element of `operation`. Scalars stand in for every element.
std::vector<std::vector<Expr>> broadcast(const Specification& model,
                                         const syntax::Expression& operation,
                                         const std::vector<Value>& operands);

Value apply_builtin(const Specification& model, const syntax::Expression& operation,
                    const std::vector<Value>& operands);

/// 1 for rows in which a cell that `value` reads is blank.
Expr is_missing(Expr value);

}  // namespace kilochain::model
