#include "host/model/joint_priors.hpp"

#include <fmt/format.h>

#include <cmath>

#include "host/model/joint_reader.hpp"

namespace kilochain::model {
namespace {

/// beta(eta, eta), stretched from low to high.
const Family& stretched_beta() {
  static const Family family{
      .name = "lkj",
      .arguments = {{"low", Range::real}, {"high", Range::above_first}, {"eta", Range::positive}},
      .support = Range::between,
      .log_density = [](Expr x, std::span<const Expr> a, double unit) -> LogDensity {
        const Expr eta = a[2];
        return {lgamma(2 * eta) - 2 * lgamma(eta) - (2 * eta - 1) * log(a[1] - a[0]),
                guarded_multiply(unit * (eta - 1), log((x - a[0]) * (a[1] - x)))};
      },
      .law = kernels::Law::beta,
      .own_draw =
          [](std::span<const double> a, RandomEngine& random) {
            return std::lerp(a[0], a[1], find_family("beta")->draw({{a[2], a[2]}}, random));
          }};
  return family;
}

Expr unknown_at(Specification& model, std::size_t offset) {
  return model.graph->leaf(Op::parameter, static_cast<int>(model.unknowns.size() + offset), whole);
}

/// The density of a correlation matrix is proportional to det^(eta - 1) if the partial correlation
/// of i and j > i, given the elements before i, is beta(b, b) on (-1, 1), with
/// b = eta + (d - 2 - i) / 2 (Lewandowski, Kurowicka and Joe 2009). The correlation itself is
/// linear in that, over the interval that keeps the matrix positive definite.
std::vector<Distribution> lkj_priors(Specification& model, Expr eta, std::size_t dimension,
                                     syntax::Span span) {
  Triangle cholesky(dimension);
  std::vector<Expr> unexplained(dimension, eta.constant(1));
  std::vector<Distribution> priors;
  for (std::size_t i = 0; i + 1 < dimension; ++i) {
    const Expr shape = eta + static_cast<double>(dimension - 2 - i) / 2;
    for (std::size_t j = i + 1; j < dimension; ++j) {
      Expr centre = eta.constant(0);
      for (std::size_t k = 0; k < i; ++k) centre = centre + cholesky[i][k] * cholesky[j][k];
      const Expr reach = sqrt(unexplained[i] * unexplained[j]);
      cholesky[j].push_back((unknown_at(model, priors.size()) - centre) / sqrt(unexplained[i]));
      unexplained[j] = unexplained[j] - square(cholesky[j][i]);
      priors.push_back({.family = &stretched_beta(),
                        .arguments = {centre - reach, centre + reach, shape},
                        .span = span});
    }
  }
  return priors;
}

std::vector<Distribution> read_lkj(Specification& model, Scope& scope,
                                   const syntax::Expression& call, std::size_t length) {
  const Value eta = call.operands.size() == 1 ? scope.value(call.operands[0]) : Value{};
  if (eta.items.size() != 1) throw model.error(call.span, "write lkj(eta), with one number");
  if (const double given = constant_value(eta.items[0]).value_or(1); !(given > 0)) {
    throw model.error(call.span, fmt::format("'eta' of lkj must be positive, not {}", given));
  }
  const auto dimension = dimension_with_pairs(length);
  if (!dimension) {
    throw model.error(call.span,
                      fmt::format("lkj is the prior of the correlations among 2 to {} quantities, "
                                  "one for each pair: 1, 3, 6, 10, ... of them, not {}",
                                  max_joint_dimension, length));
  }
  return lkj_priors(model, eta.items[0], *dimension, call.span);
}

std::vector<Distribution> normal_priors(Specification& model, const MultiNormal& normal,
                                        syntax::Span span) {
  // In units of the sds, so that a negative one still makes a scale that is refused.
  const Factors factors(
      covariance(std::vector(normal.sds.size(), normal.sds[0].constant(1)), normal.correlations));
  std::vector<Expr> surprises;
  std::vector<Distribution> priors;
  for (std::size_t i = 0; i < normal.means.size(); ++i) {
    const Expr mean = normal.means[i] + normal.sds[i] * factors.shift(i, surprises);
    surprises.push_back((unknown_at(model, i) - mean) / normal.sds[i]);
    priors.push_back({.family = find_family("normal"),
                      .arguments = {mean, normal.sds[i] * sqrt(factors.variances[i])},
                      .span = span});
  }
  return priors;
}

}  // namespace

bool is_joint_prior(const syntax::Expression& distribution) {
  return distribution.kind == syntax::Expression::Kind::call &&
         (distribution.text == "lkj" || distribution.text == multi_normal_name);
}

std::vector<Distribution> conditional_priors(Specification& model, Scope& scope,
                                             const syntax::Expression& call, int length) {
  if (call.text == "lkj") return read_lkj(model, scope, call, length);
  return normal_priors(model, read_multi_normal(model, scope, call, length), call.span);
}

}  // namespace kilochain::model
