// Formulas on covariance matrices whose entries are nodes of the graph.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "host/model/graph.hpp"

namespace kilochain::model {

/// The lower triangle of a symmetric matrix: row i has i + 1 entries.
using Triangle = std::vector<std::vector<Expr>>;

inline constexpr std::size_t max_joint_dimension = 12;

/// Correlations are listed pair by pair: (0, 1), (0, 2), ..., (1, 2), ...
constexpr std::size_t pair_count(std::size_t dimension) { return dimension * (dimension - 1) / 2; }

/// The dimension that has this many pairs, if one up to the limit has.
std::optional<std::size_t> dimension_with_pairs(std::size_t pairs);

Triangle covariance(std::span<const Expr> sds, std::span<const Expr> correlations);

/// The covariance as L D L', with ones on the diagonal of L. It is positive definite if all of D is
/// positive. Element i of a normal vector, given those before it, has variance D[i], and its mean
/// moves by L[i][j] times the surprise in each earlier element j.
struct Factors {
  explicit Factors(const Triangle& covariance);

  /// What the elements before `i` add to its mean.
  Expr shift(std::size_t i, std::span<const Expr> surprises) const;

  Triangle slopes;  ///< L, without its diagonal
  std::vector<Expr> variances;
  std::vector<Expr> precisions;  ///< 1 / D
};

/// Limits on one element of a vector. An open side has none.
struct Limits {
  std::optional<Expr> low{};
  std::optional<Expr> high{};

  bool any() const { return low || high; }
};

/// The probability that a normal vector lies within limits, which at most two elements may have.
Expr box_probability(std::span<const Expr> means, const Triangle& covariance,
                     std::span<const Limits> limits);

}  // namespace kilochain::model
