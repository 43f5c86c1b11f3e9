#include "host/model/multi_normal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace kilochain::model {
namespace {

constexpr std::size_t argument_count(std::size_t dimension) {
  return 6 * dimension + pair_count(dimension) + 1;
}

/// 0 if the correlations can hold together, and minus infinity if not.
Expr log_of_consistency(const MultiNormal& normal) {
  const Expr one = normal.means[0].constant(1);
  const Factors factors(covariance(std::vector(normal.means.size(), one), normal.correlations));
  Expr holds = one;
  for (const Expr variance : factors.variances) holds = holds * less(0, variance);
  return where(holds, one.constant(0), one.constant(-std::numeric_limits<double>::infinity()));
}

/// Brings columns to order one, so that float32 suits any origin and units. Returns the logarithm
/// of the volume that has become the unit.
Expr to_unit_scale(MultiNormal& normal) {
  Expr log_volume = normal.means[0].constant(0);
  for (std::size_t i = 0; i < normal.means.size(); ++i) {
    Expr& x = normal.values[i];
    if (x->domain != per_row) continue;
    const Expr centre = x.graph->make(Op::column_centre, {x});
    const Expr spread = x.graph->make(Op::column_spread, {x - centre});
    x = (x - centre) / spread;
    normal.means[i] = (normal.means[i] - centre) / spread;
    normal.sds[i] = normal.sds[i] / spread;
    if (!normal.free_noise[i].is(0)) normal.free_noise[i] = normal.free_noise[i] / square(spread);
    if (!normal.fixed_noise[i].is(0))
      normal.fixed_noise[i] = normal.fixed_noise[i] / square(spread);
    log_volume = log_volume + log(spread);
  }
  return log_volume;
}

/// Two factors share a logarithm; the product of more could leave the range of float32.
Expr log_of_product(const std::vector<Expr>& factors) {
  std::vector<Expr> logs;
  for (std::size_t i = 0; i < factors.size(); i += 2) {
    logs.push_back(log(i + 1 < factors.size() ? factors[i] * factors[i + 1] : factors[i]));
  }
  return reduce(Op::add, logs);
}

/// The product of each element's normal density, given those before it. Without errors that differ
/// by row, the factorisation leaves the row loop by itself.
LogDensity multi_normal_density(Expr /*first*/, std::span<const Expr> arguments, double unit) {
  MultiNormal normal = MultiNormal::from(arguments);
  for (std::size_t i = 0; i < normal.values.size(); ++i) {
    if (normal.offsets[i]->varies) {
      normal.means[i] = normal.means[i] - normal.offsets[i];
    } else {
      normal.values[i] = normal.values[i] + normal.offsets[i];
    }
  }
  const Expr log_volume = to_unit_scale(normal);
  const Factors factors(normal.observed_covariance());
  std::vector<Expr> surprises;
  std::vector<Expr> squares;
  for (std::size_t i = 0; i < normal.means.size(); ++i) {
    surprises.push_back(normal.values[i] - normal.means[i] - factors.shift(i, surprises));
    squares.push_back(square(surprises[i]) * factors.precisions[i]);
  }
  const double half_dimension = 0.5 * static_cast<double>(normal.means.size());
  LogDensity density{
      log_of_consistency(normal) - log_volume - half_dimension * std::log(2 * std::numbers::pi),
      reduce(Op::add, squares)};
  // Terms that differ by row join the shape, so that the rest is one number for the chain.
  for (const Expr twice : {log_of_product(factors.variances), 2 * normal.log_kept}) {
    if (twice->domain == whole) {
      density.normaliser = density.normaliser - 0.5 * twice;
    } else {
      density.shape = density.shape + twice;
    }
  }
  density.shape = -0.5 * unit * density.shape;
  return density;
}

}  // namespace

MultiNormal MultiNormal::from(std::span<const Expr> arguments) {
  std::size_t dimension = 1;
  while (argument_count(dimension) < arguments.size()) ++dimension;
  const auto take = [&](std::size_t count) {
    const std::span<const Expr> taken = arguments.first(count);
    arguments = arguments.subspan(count);
    return std::vector(taken.begin(), taken.end());
  };
  return {take(dimension), take(dimension), take(pair_count(dimension)),
          take(dimension), take(dimension), take(dimension),
          take(dimension), take(1)[0]};
}

std::vector<Expr> MultiNormal::arguments() const {
  std::vector<Expr> all;
  for (const auto* part :
       {&means, &sds, &correlations, &free_noise, &fixed_noise, &offsets, &values}) {
    all.insert(all.end(), part->begin(), part->end());
  }
  all.push_back(log_kept);
  return all;
}

Triangle MultiNormal::observed_covariance() const {
  Triangle matrix = covariance(sds, correlations);
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    matrix[i][i] = matrix[i][i] + free_noise[i] + fixed_noise[i];
  }
  return matrix;
}

std::vector<Expr> MultiNormal::observed_means() const {
  std::vector<Expr> all = means;
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = all[i] - offsets[i];
  return all;
}

JointObservation::JointObservation(std::span<const std::string> quantities)
    : Observation{}, limits(quantities.size()) {
  family.name = multi_normal_name;
  family.support = Range::real;
  family.log_density = multi_normal_density;
  family.location = 0;
  family.scale = static_cast<int>(quantities.size());
  const auto add = [&](std::string name, Range range) {
    family.arguments.push_back({argument_names_.emplace_back(std::move(name)), range});
  };
  for (const std::string& x : quantities) add(fmt::format("mean[{}]", x), Range::real);
  for (const std::string& x : quantities) add(fmt::format("sd[{}]", x), Range::positive);
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    for (const std::string& other : quantities.subspan(i + 1)) {
      add(fmt::format("correlation[{}, {}]", quantities[i], other), Range::real);
    }
  }
  // The rest have no name, and are not reported.
  family.arguments.resize(argument_count(quantities.size()), {"", Range::real});
}

std::span<const Distribution> JointObservation::components() const {
  return distribution.family != nullptr ? std::span(&distribution, 1)
                                        : std::span(distribution.components);
}

bool JointObservation::has_exact_marginal(std::size_t axis) const {
  return std::ranges::count_if(limits, &Limits::any) == (limits[axis].any() ? 1 : 0);
}

const Observation& Observation::counted() const { return joint ? *joint : *this; }

}  // namespace kilochain::model
