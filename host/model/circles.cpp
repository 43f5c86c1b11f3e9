#include "host/model/circles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "host/random.hpp"

namespace kilochain::model {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

bool is_interval(Range range) {
  return range == Range::open_unit || range == Range::between || range == Range::log_between;
}

bool is_uniform(const Distribution& prior) {
  return prior.name() == "uniform" && !prior.is_surveyed();
}

class CircleFinder {
 public:
  CircleFinder(const Specification& model, const Selection& selection, Interpreter& constants)
      : model_(model), probe_(constants.for_draws()) {
    RandomEngine random(0, Stream::checks);
    for (const Unknown& unknown : model.unknowns) {
      probe_.set(unknown.value, Values::NullaryExpr(2, selection.size(unknown.value->domain),
                                                    [&] { return 0.2 + random.uniform(); }));
      for (const int used : leaves_of(unknown.prior.expressions(), Op::parameter))
        settled_.insert(used);
    }
  }

  std::vector<Circle> find() {
    const std::vector<Orbit> orbits = model_.fitted_orbits();
    for (const Orbit& orbit : orbits) add(orbit.omega, orbit.e);
    for (const Orbit& orbit : orbits) {
      for (const int used : leaves_of({orbit.period, orbit.e, orbit.omega, orbit.k}, Op::parameter))
        settled_.insert(used);
    }
    for (const Orbit& orbit : orbits) add(full_turn * orbit.phase() + orbit.omega, orbit.k);
    std::vector<Circle> all;
    for (int i = 0; i < std::ssize(model_.unknowns); ++i) {
      const Distribution& prior = model_.unknowns[i].prior;
      if (prior.circular && is_uniform(prior) && !taken_.contains(i)) all.push_back({i});
    }
    all.insert(all.end(), circles_.begin(), circles_.end());
    return all;
  }

 private:
  /// Looks for an unknown that takes `angle` once round, at an even pace.
  void add(Expr angle, Expr radius) {
    for (const int index : leaves_of({angle}, Op::parameter)) {
      const Unknown& unknown = model_.unknowns[index];
      if (!is_uniform(unknown.prior) || unknown.prior.is_surveyed() || settled_.contains(index) ||
          taken_.contains(index) || unknown.value->domain != angle->domain) {
        continue;
      }
      const auto turns_at = [&](Expr value) {
        return angle.graph->substitute(angle, [&](Expr x) {
          return x == unknown.value ? std::optional(value) : std::nullopt;
        }) / full_turn;
      };
      const Expr low = unknown.prior.arguments[0];
      const Expr start = turns_at(low);
      const Values third = probe_(turns_at(low + (unknown.prior.arguments[1] - low) / 3) - start);
      const double sign = third(0) > 0 ? 1 : -1;
      if (!((3 * third - sign).abs() < 1e-3).all()) continue;
      taken_.insert(index);
      circles_.push_back({index, take_radius(radius, unknown.value->domain), -sign * start});
      for (const int used : leaves_of({start}, Op::parameter)) settled_.insert(used);
      return;
    }
  }

  int take_radius(Expr radius, Domain domain) {
    if (radius->op != Op::parameter) return -1;
    const Distribution& prior = model_.unknowns[radius->index].prior;
    const bool suits = prior.family != nullptr && prior.family->support != Range::real &&
                       !prior.circular && !prior.is_surveyed();
    return suits && radius->domain == domain && taken_.insert(radius->index).second ? radius->index
                                                                                    : -1;
  }

  const Specification& model_;
  Interpreter probe_;
  std::set<int> settled_;  ///< needed by a prior or by an offset, so they get no offset themselves
  std::set<int> taken_;
  std::vector<Circle> circles_;
};

}  // namespace

std::vector<Circle> find_circles(const Specification& model, const Selection& selection,
                                 Interpreter& constants) {
  return CircleFinder(model, selection, constants).find();
}

/// logistic(a (u + pi)) - logistic(a (u - pi)), over 2 pi, written as a product.
Expr log_window(Expr direction) {
  const Expr u = window_steepness * direction;
  const double edge = window_steepness * std::numbers::pi;
  return std::log(-std::expm1(-2 * edge) / full_turn) - softplus(-u - edge) - softplus(u - edge);
}

/// Near its lower end the prior's mass grows as e^(power v). So v = log(s) / power, or
/// log(e^s - 1) / power on an interval, where s = x^2 + y^2 and dx dy = ds d(direction) / 2.
Radial radial_coordinate(const Distribution& prior, Expr squared_radius) {
  const std::string_view name = prior.name();
  const Expr power = name == "beta" || name == "gamma"
                         ? minimum(prior.arguments[0], 2)
                         : squared_radius.constant(name == "rayleigh" ? 2 : 1);
  const bool bounded = is_interval(prior.family->support);
  const Expr logarithm = log(bounded ? expm1(squared_radius) : squared_radius);
  const Expr log_slope = bounded ? squared_radius - logarithm : -logarithm;
  return {logarithm / power, log_slope - log(std::numbers::pi * power)};
}

}  // namespace kilochain::model
