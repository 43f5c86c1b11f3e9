#include "host/model/covariance.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numbers>

namespace kilochain::model {
namespace {

/// A limit in standard deviations from the mean, and the sign of its term in a sum over limits.
struct Edge {
  Expr z;
  double sign;
};

struct Slab {
  std::size_t axis;
  Expr inverse_sd;
  std::vector<Edge> edges;
  Expr probability;
};

Slab slab_of(std::size_t axis, Expr mean, Expr variance, const Limits& limits) {
  Slab slab{axis, 1 / sqrt(variance), {}, mean.constant(limits.high ? 0 : 1)};
  if (limits.low) slab.edges.push_back({(*limits.low - mean) * slab.inverse_sd, -1});
  if (limits.high) slab.edges.push_back({(*limits.high - mean) * slab.inverse_sd, 1});
  for (const auto& [z, sign] : slab.edges) {
    slab.probability = slab.probability + 0.5 * sign * erfc(-std::sqrt(0.5) * z);
  }
  return slab;
}

/// What a correlation r adds to the probability of a rectangle. For the corner (h, k) that is the
/// integral of the bivariate normal density there over correlations s from 0 to r. With
/// s = 2t / (1 + t^2) and c = (1 - t^2) / (1 + t^2), it is the integral over t of
/// exp((s h k - (h^2 + k^2) / 2) / c^2) / (pi (1 + t^2)). Eight Gauss-Legendre nodes are within
/// 3e-9 for |r| up to 0.9, and 4e-6 up to 0.99.
Expr correlated_part(const Slab& a, const Slab& b, Expr r) {
  using Rule = boost::math::quadrature::gauss<double, 8>;
  const Expr end = r / (1 + sqrt(1 - square(r)));
  std::vector<Expr> nodes;
  for (std::size_t n = 0; n < Rule::abscissa().size(); ++n) {
    for (const double side : {-1.0, 1.0}) {
      const Expr t = (1 + side * Rule::abscissa()[n]) / 2 * end;
      const Expr above = 1 + square(t);
      const Expr slope = std::numbers::log2e * above / square(1 - square(t));
      Expr corners = r.constant(0);
      for (const Edge& h : a.edges) {
        for (const Edge& k : b.edges) {
          const Expr bits =
              slope * (t * (2 * h.z * k.z) - above * (0.5 * (square(h.z) + square(k.z))));
          corners = corners + h.sign * k.sign * exp2(bits);
        }
      }
      nodes.push_back(Rule::weights()[n] / (2 * std::numbers::pi) * corners / above);
    }
  }
  return end * reduce(Op::add, nodes);
}

}  // namespace

std::optional<std::size_t> dimension_with_pairs(std::size_t pairs) {
  for (std::size_t dimension = 2; dimension <= max_joint_dimension; ++dimension) {
    if (pair_count(dimension) == pairs) return dimension;
  }
  return std::nullopt;
}

Triangle covariance(std::span<const Expr> sds, std::span<const Expr> correlations) {
  Triangle matrix(sds.size());
  auto correlation = correlations.begin();
  for (std::size_t j = 0; j < sds.size(); ++j) {
    matrix[j].push_back(square(sds[j]));
    for (std::size_t i = j + 1; i < sds.size(); ++i) {
      matrix[i].push_back(*correlation++ * (sds[j] * sds[i]));
    }
  }
  return matrix;
}

Factors::Factors(const Triangle& covariance) : slopes(covariance.size()) {
  for (std::size_t i = 0; i < covariance.size(); ++i) {
    std::vector<Expr> scaled;  // row i of L D
    for (std::size_t j = 0; j <= i; ++j) {
      scaled.push_back(j == 0 ? covariance[i][j] : covariance[i][j] - shift(j, scaled));
      if (j < i) slopes[i].push_back(scaled[j] * precisions[j]);
    }
    variances.push_back(scaled[i]);
    precisions.push_back(1 / scaled[i]);
  }
}

Expr Factors::shift(std::size_t i, std::span<const Expr> surprises) const {
  Expr sum = variances[0].constant(0);
  for (std::size_t j = 0; j < i; ++j) sum = sum + slopes[i][j] * surprises[j];
  return sum;
}

Expr box_probability(std::span<const Expr> means, const Triangle& covariance,
                     std::span<const Limits> limits) {
  std::vector<Slab> slabs;
  for (std::size_t i = 0; i < limits.size(); ++i) {
    if (limits[i].any()) slabs.push_back(slab_of(i, means[i], covariance[i][i], limits[i]));
  }
  if (slabs.size() < 2) return slabs.empty() ? means[0].constant(1) : slabs[0].probability;
  const Slab& a = slabs[0];
  const Slab& b = slabs[1];
  const Expr r = covariance[b.axis][a.axis] * a.inverse_sd * b.inverse_sd;
  return a.probability * b.probability + correlated_part(a, b, r);
}

}  // namespace kilochain::model
