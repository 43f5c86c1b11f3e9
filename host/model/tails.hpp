// The families' probabilities of intervals, as logarithms that hold far into the tails.
#pragma once

#include <span>

#include "host/model/outline.hpp"

namespace kilochain::model {

/// log P(Z <= z) for a standard normal.
Expr log_normal_cdf(Expr z);

/// Whether `log_tail` is a formula, and the family continuous.
bool has_closed_tails(const Family& family);

/// log P(X > x) where `upper` is 1, and log P(X <= x) where it is 0. Zero is kernels::log_zero.
Expr log_tail(const Family& family, std::span<const Expr> arguments, Expr x, Expr upper);

/// log P(low <= X <= high).
Expr log_mass(const Family& family, std::span<const Expr> arguments, const Interval& range);

/// The log of the sum of e^term.
Expr log_sum(std::vector<Expr> terms);

}  // namespace kilochain::model
