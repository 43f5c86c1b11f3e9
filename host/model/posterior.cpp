#include "host/model/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

#include "host/model/differentiate.hpp"
#include "host/model/parts.hpp"
#include "kernels/density.hpp"

namespace kilochain::model {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

/// The range that a prior's coordinate is mapped onto.
Range range_of(const Distribution& prior) {
  if (prior.family != nullptr) {
    return prior.family->support == Range::not_negative ? Range::positive : prior.family->support;
  }
  const Range first = range_of(prior.components[0]);
  const auto alike = [&](const Distribution& component) { return range_of(component) == first; };
  return first <= Range::open_unit && std::ranges::all_of(prior.components, alike) ? first
                                                                                   : Range::real;
}

/// A value, and the log of its derivative by the coordinate.
struct Transformed {
  Expr value;
  Expr log_jacobian;
};

Transformed onto_interval(Expr u, Expr low, Expr high) {
  const Expr unit = logistic(u);
  return {low + (high - low) * unit, log(high - low) + log(unit) + log(1 - unit)};
}

Transformed onto_extent(Expr u, const Interval& extent) {
  if (extent.is_everything()) return {u, u.constant(0)};
  if (is_open(extent.low)) return {extent.high - exp(u), u};
  if (is_open(extent.high)) return {extent.low + exp(u), u};
  return onto_interval(u, extent.low, extent.high);
}

Transformed transform(const Distribution& prior, Expr u) {
  if (prior.is_surveyed()) return onto_extent(u, extent_of(prior));
  const std::vector<Expr>& bounds = prior.arguments;
  switch (range_of(prior)) {
    case Range::positive: return {exp(u), u};
    case Range::open_unit: return onto_interval(u, u.constant(0), u.constant(1));
    case Range::between: return onto_interval(u, bounds[0], bounds[1]);
    case Range::log_between: {
      const Transformed logarithm = onto_interval(u, log(bounds[0]), log(bounds[1]));
      return {exp(logarithm.value), logarithm.value + logarithm.log_jacobian};
    }
    default: return {u, u.constant(0)};
  }
}

std::vector<int> shared_unknowns_first(const Specification& model) {
  std::vector<int> order(model.unknowns.size());
  std::iota(order.begin(), order.end(), 0);
  const auto is_shared = [&](int i) { return model.unknowns[i].value->domain == whole; };
  const auto needs_a_group = [&](int i) {
    return is_shared(i) &&
           !std::ranges::all_of(leaves_of(model.unknowns[i].prior.expressions(), Op::parameter),
                                is_shared);
  };
  if (std::ranges::none_of(order, needs_a_group)) std::ranges::stable_partition(order, is_shared);
  return order;
}

class PosteriorBuilder {
 public:
  PosteriorBuilder(const Specification& model, const std::set<int>& centred,
                   const std::vector<Circle>& circles)
      : model_(model), graph_(*model.graph) {
    result_.order = shared_unknowns_first(model);
    result_.coordinates.resize(model.unknowns.size());
    for (const int i : result_.order) {
      const Unknown& unknown = model.unknowns[i];
      const auto circle = std::ranges::find_if(
          circles, [i](const Circle& c) { return c.unknown == i || c.radius == i; });
      if (circle != circles.end()) {
        const Expr u = graph_.leaf(Op::coordinate, i, unknown.value->domain);
        result_.coordinates[i] = {u, u, std::nullopt};
        if (circle->radius == i) add_radius(*circle);
        if (!circle->offset) add_direction(*circle, !centred.contains(i));
      } else if (unknown.simplex_size == 0) {
        add_unknown(i, !centred.contains(i));
        plain_.insert(i);
      } else if (unknown.simplex_first == i) {
        add_simplex(i, unknown.simplex_size);
      }
    }
    for (const Circle& circle : circles) {
      if (circle.offset) add_direction(circle, false);
    }
    for (const Observation& observation : model.observations) {
      if (observation.axis == 0) {
        add_observation(observation.counted());
      } else {
        result_.pointwise.push_back(graph_.literal(0));
      }
    }
    if (model.observations.empty()) add_supplied_slopes();
  }

  Posterior finish() {
    std::vector<Expr> leaves;
    for (const Coordinate& coordinate : result_.coordinates) leaves.push_back(coordinate.leaf);
    result_.log_prior = reduce(Op::add, prior_terms_);
    result_.log_likelihood = reduce(Op::add, likelihood_terms_);
    result_.prior_gradient = differentiate(result_.log_prior, leaves).gradient;
    Derivatives likelihood = differentiate(result_.log_likelihood, leaves);
    result_.likelihood_gradient = std::move(likelihood.gradient);
    result_.rounding_correction = likelihood.rounding_correction;
    if (model_.observations.empty())
      result_.log_likelihood = supplied(kernels::SuppliedRows::log_likelihood);
    return std::move(result_);
  }

 private:
  Distribution in_coordinates(Distribution distribution) const {
    distribution.rewrite([&](Expr x) { return result_.in_coordinates(x); });
    return distribution;
  }

  void add_unknown(int index, bool may_anchor) {
    const Unknown& unknown = model_.unknowns[index];
    const Distribution prior = in_coordinates(unknown.prior);
    const Expr u = graph_.leaf(Op::coordinate, index, unknown.value->domain);
    const Family* family = prior.family;
    if (may_anchor && family != nullptr && family->scale >= 0 && prior.effects.empty() &&
        prior.arguments[family->scale]->varies) {
      add_anchored(prior, u, noise_around(index));
      return;
    }
    const Transformed transformed = transform(prior, u);
    result_.coordinates[index] = {u, transformed.value, std::nullopt};
    prior_terms_.push_back(sum_over(
        u->domain, log_density(prior, transformed.value, true) + transformed.log_jacobian));
  }

  void add_radius(const Circle& circle) {
    Coordinate& radius = result_.coordinates[circle.radius];
    const Distribution prior = in_coordinates(model_.unknowns[circle.radius].prior);
    radius.squared_radius = square(radius.leaf) + square(graph_.leaf(Op::coordinate, circle.unknown,
                                                                     radius.leaf->domain));
    const Radial radial = radial_coordinate(prior, *radius.squared_radius);
    const Transformed transformed = transform(prior, radial.coordinate);
    radius.value = transformed.value;
    prior_terms_.push_back(sum_over(
        radius.leaf->domain,
        log_density(prior, radius.value, true) + transformed.log_jacobian + radial.log_jacobian));
  }

  void add_direction(const Circle& circle, bool may_turn) {
    Coordinate& coordinate = result_.coordinates[circle.unknown];
    const Expr u = coordinate.leaf;
    std::optional<Expr> centre;
    if (may_turn) centre = graph_.fresh(Op::setting, u->domain);
    const Expr offset = result_.in_coordinates(circle.offset.value_or(u.constant(0))) +
                        centre.value_or(u.constant(0)) / (2 * kernels::pi);
    const Expr direction =
        circle.radius >= 0 ? atan2(u, result_.coordinates[circle.radius].leaf) : u;
    if (circle.radius < 0) prior_terms_.push_back(sum_over(u->domain, log_window(u)));
    const auto ends = in_coordinates(model_.unknowns[circle.unknown].prior).arguments;
    const Expr width = ends[1] - ends[0];
    coordinate.value = ends[0] + width * fractional_part(direction / (2 * kernels::pi) + offset);
    result_.directions.push_back(
        {circle, 2 * kernels::pi * ((coordinate.value - ends[0]) / width - offset), centre});
  }

  /// The one scale of all the rows that tell of a group's value, if the coordinates so far fix it.
  Expr noise_around(int unknown) const {
    const Expr one = graph_.literal(1);
    if (model_.unknowns[unknown].value->domain == whole) return one;
    std::optional<Expr> noise;
    for (const Observation& observation : model_.observations) {
      const Distribution& seen = observation.distribution;
      if (std::ranges::count(leaves_of(seen.expressions(), Op::parameter), unknown) == 0) continue;
      if (noise || seen.family == nullptr || seen.family->location < 0 || observation.joint ||
          seen.has(Effect::Kind::measured))
        return one;
      // Values that trade off range far beyond the noise, and following it would bend their ridge.
      if (leaves_of({seen.arguments[seen.family->location]}, Op::parameter).size() > 1) return one;
      noise = seen.arguments[seen.family->scale];
    }
    const auto is_plain = [&](int i) { return plain_.contains(i); };
    return noise && (*noise)->domain == whole && (*noise)->varies &&
                   std::ranges::all_of(leaves_of({*noise}, Op::parameter), is_plain)
               ? result_.in_coordinates(*noise)
               : one;
  }

  /// With p = precision / noise^2 and r = p * scale^2, the value is location + scale * z, where
  /// z = p * scale * (estimate - location) / (1 + r) + u / sqrt(1 + r).
  void add_anchored(Distribution prior, Expr u, Expr noise) {
    const Family& family = *prior.family;
    const Expr location = std::exchange(prior.arguments[family.location], u.constant(0));
    const Expr scale = std::exchange(prior.arguments[family.scale], u.constant(1));
    Anchor anchor{graph_.fresh(Op::setting, u->domain), graph_.fresh(Op::setting, u->domain), scale,
                  noise};
    const Expr strength = anchor.precision * (scale / square(noise));
    const Expr shrink = 1 / sqrt(1 + strength * scale);
    const Expr z = (strength * (anchor.estimate - location) * shrink + u) * shrink;
    const Expr value = location + scale * z;
    anchor.stretch = scale * shrink;
    if (family.of_logarithm) prior.family = find_family("normal");
    result_.coordinates[u->index] = {u, family.of_logarithm ? exp(value) : value, anchor};
    prior_terms_.push_back(sum_over(u->domain, log_density(prior, z, true) + log(shrink) +
                                                   argument_bounds(Range::positive, scale, {})));
  }

  /// The Dirichlet density times the Jacobian prod(w), times the normal density of mean(u).
  void add_simplex(int first, int size) {
    std::vector<Expr> u;
    std::vector<Expr> bits;
    std::vector<Expr> concentrations;
    for (int k = first; k < first + size; ++k) {
      u.push_back(graph_.leaf(Op::coordinate, k, whole));
      bits.push_back(log2e * u.back());
      concentrations.push_back(result_.in_coordinates(model_.unknowns[k].prior.arguments[0]));
    }
    const Expr log_total = size == 1 ? u[0] : ln2 * graph_.make(Op::mixture, bits);
    for (int k = 0; k < size; ++k) {
      const Expr alpha = concentrations[k];
      result_.coordinates[first + k] = {u[k], exp(u[k] - log_total), std::nullopt};
      prior_terms_.push_back(alpha * (u[k] - log_total) - lgamma(alpha) +
                             argument_bounds(Range::positive, alpha, {}));
    }
    const Distribution offset{find_family("normal"),
                              {u[0].constant(0), u[0].constant(simplex_offset_sd)}};
    prior_terms_.push_back(lgamma(reduce(Op::add, concentrations)) +
                           log_density(offset, reduce(Op::add, u) / size, true));
  }

  void add_observation(const Observation& observation) {
    const Distribution distribution = in_coordinates(observation.distribution);
    const Family* family = distribution.family;
    const Expr x = observation.value;
    const bool checked = family != nullptr && !distribution.is_surveyed() &&
                         !lies_in(family->support, x, distribution.arguments)->varies;
    result_.pointwise.push_back(log_density(distribution, x, checked));
    // Where all observations share a weight, no used row's is zero.
    const Expr term = result_.pointwise.back();
    const bool shared = observation.domain() == per_row && model_.row_weight();
    likelihood_terms_.push_back(sum_over(
        observation.domain(), shared ? *observation.weight * term : observation.weighted(term)));
    if (&observation == model_.reported_mixture()) {
      result_.shares = component_shares(distribution, x);
      for (Expr& share : result_.shares) share = graph_.make(Op::gather, {share});
    }
  }

  Expr supplied(int row) { return graph_.leaf(Op::supplied, row, whole); }

  /// The plane that touches the caller's likelihood, whose gradient carries the chain rule.
  void add_supplied_slopes() {
    int row = kernels::SuppliedRows::gradient;
    for (const Coordinate& coordinate : result_.coordinates)
      likelihood_terms_.push_back(supplied(row++) * coordinate.value);
  }

  const Specification& model_;
  Graph& graph_;
  Posterior result_;
  std::set<int> plain_;  ///< the unknowns so far that are neither weights nor on a circle
  std::vector<Expr> prior_terms_;
  std::vector<Expr> likelihood_terms_;
};

}  // namespace

Expr Posterior::in_coordinates(Expr expression) const {
  return expression.graph->substitute(expression, [&](Expr x) -> std::optional<Expr> {
    if (!x->varies) return x;
    return x->op == Op::parameter ? std::optional(coordinates.at(x->index).value) : std::nullopt;
  });
}

Posterior build_posterior(const Specification& model, const std::set<int>& centred,
                          const std::vector<Circle>& circles) {
  return PosteriorBuilder(model, centred, circles).finish();
}

}  // namespace kilochain::model
