#include "host/model/joint_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

namespace kilochain::model {
namespace {

/// Below this, the errors of rounding and quadrature in a truncation's normaliser would count.
constexpr double least_kept_share = 1e-4;

/// A split normal with sds `minus` and `plus` has the mean split_lean (plus - minus), and the
/// variance plus minus + (1 - split_lean^2) (plus - minus)^2.
constexpr double split_lean = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;

/// The error bars that have this mean and variance.
std::vector<Expr> bars_with(Expr offset, Expr variance) {
  if (offset.is(0)) return {sqrt(variance), sqrt(variance)};
  const Expr gap = offset * (1 / split_lean);
  const Expr total = sqrt(4 * variance + (4 * split_lean * split_lean - 3) * square(gap));
  return {0.5 * (total - gap), 0.5 * (total + gap)};
}

bool is_call_of(const syntax::Expression& expression, std::string_view name) {
  return expression.kind == syntax::Expression::Kind::call && expression.text == name;
}

/// A scalar stands in for every element.
std::vector<Expr> elements_of(const Specification& model, const Value& value,
                              const syntax::Expression& operand, std::size_t count,
                              std::string_view wanted) {
  if (!value.is_vector) return {count, value.items[0]};
  if (value.items.size() == count) return value.items;
  throw model.error(operand.span, fmt::format("this needs {}, which makes {}, but it has {}",
                                              wanted, count, value.items.size()));
}

/// What numbers alone decide.
void check_correlations(const Specification& model, const MultiNormal& normal, syntax::Span span) {
  for (const Expr correlation : normal.correlations) {
    if (const double r = constant_value(correlation).value_or(0); !(std::abs(r) < 1)) {
      throw model.error(span, fmt::format("a correlation must lie between -1 and 1, not {}", r));
    }
  }
  const std::vector ones(normal.sds.size(), normal.sds[0].constant(1));
  for (const Expr variance : Factors(covariance(ones, normal.correlations)).variances) {
    if (constant_value(variance).value_or(1) > 0) continue;
    throw model.error(span,
                      "no distribution has all of these correlations at once: their matrix "
                      "is not positive definite");
  }
}

/// The forms are truncate(d, lows, highs), around measured(d, errors) and mixture(weights, d, ...)
/// in any order, around multi_normal(...).
class JointReader {
 public:
  JointReader(Specification& model, Scope& scope, const syntax::Expression& whole_call,
              std::size_t dimension)
      : model_(model),
        scope_(scope),
        span_(whole_call.span),
        dimension_(dimension),
        limits_(dimension) {
    const bool is_truncated = is_call_of(whole_call, "truncate");
    if (is_truncated) read_limits(whole_call);
    read(is_truncated ? whole_call.operands[0] : whole_call);
  }

  void describe(JointObservation& joint, const std::vector<Expr>& values) {
    joint.limits = limits_;
    const Expr kept = log_kept();
    joint.distribution = assembled([&](MultiNormal normal) {
      normal.values = values;
      normal.log_kept = kept;
      return Distribution{.family = &joint.family, .arguments = normal.arguments()};
    });
  }

  /// It ignores the limits on the other quantities.
  Distribution marginal(std::size_t axis) const {
    Distribution result = assembled([&](const MultiNormal& normal) {
      Distribution own{.family = find_family("normal"),
                       .arguments = {normal.means[axis], normal.sds[axis]}};
      const std::vector<Expr> bars =
          bars_with(normal.offsets[axis], normal.free_noise[axis] + normal.fixed_noise[axis]);
      if (!bars[0].is(0)) own.effects.push_back({Effect::Kind::measured, bars, span_});
      return own;
    });
    if (const auto& [low, high] = limits_[axis]; low || high) {
      const Expr open = model_.graph->literal(KILOCHAIN_INFINITY);
      result.effects.push_back(
          {Effect::Kind::truncated, {low.value_or(-open), high.value_or(open)}, span_});
    }
    return result;
  }

 private:
  void require_operands(const syntax::Expression& call, bool holds, std::string_view form) const {
    if (!holds) throw model_.error(call.span, fmt::format("with multi_normal, write {}", form));
  }

  void read(const syntax::Expression& call) {
    if (is_call_of(call, multi_normal_name)) {
      normals_.push_back(read_multi_normal(model_, scope_, call, dimension_));
      spans_.push_back(call.span);
    } else if (is_call_of(call, "measured")) {
      read_errors(call);
    } else if (is_call_of(call, "mixture") && !mixture_span_) {
      read_mixture(call);
    } else {
      throw model_.error(call.span,
                         "this does not combine with multi_normal, which can stand in one mixture "
                         "of its own kind, in measured, and in an outermost truncate");
    }
  }

  void read_errors(const syntax::Expression& call) {
    require_operands(call, call.operands.size() == 2 || call.operands.size() == 3,
                     "measured(d, [error, ...]) or measured(d, [minus, ...], [plus, ...])");
    const std::size_t first = normals_.size();
    read(call.operands[0]);
    const auto side = [&](const syntax::Expression& operand) {
      return elements_of(model_, scope_.value(operand), operand, dimension_,
                         "an error for each quantity");
    };
    const std::vector<Expr> minus = side(call.operands[1]);
    const std::vector<Expr> plus = call.operands.size() == 2 ? minus : side(call.operands[2]);
    for (MultiNormal& normal : std::span(normals_).subspan(first)) {
      for (std::size_t i = 0; i < dimension_; ++i) {
        Expr variance = square(plus[i]);
        if (minus[i] != plus[i]) {
          const Expr gap = fabs(plus[i]) - fabs(minus[i]);
          variance = fabs(plus[i] * minus[i]) + (1 - split_lean * split_lean) * square(gap);
          normal.offsets[i] = normal.offsets[i] + split_lean * gap;
        }
        Expr& noise = variance->varies ? normal.free_noise[i] : normal.fixed_noise[i];
        noise = noise + variance;
      }
    }
  }

  void read_mixture(const syntax::Expression& call) {
    const auto count = std::ssize(call.operands) - 1;
    require_operands(call, count >= 1 && count <= max_components,
                     fmt::format("mixture(weights, d0, d1, ...), up to {}", max_components));
    mixture_span_ = call.span;
    weights_ = scope_.value(call.operands[0]).items;
    if (std::ssize(weights_) != count) {
      throw model_.error(call.operands[0].span,
                         fmt::format("the mixture needs one weight for each multi_normal, but has "
                                     "{} for {}; list the components one by one",
                                     weights_.size(), count));
    }
    for (const syntax::Expression& component : std::span(call.operands).subspan(1)) read(component);
  }

  std::optional<Expr> limit(Expr given, const syntax::Expression& operand) const {
    const std::optional<double> number = constant_value(given);
    if (!number || std::isnan(*number)) {
      throw model_.error(operand.span, "the limits on a multi_normal must be numbers, or inf");
    }
    return std::isinf(*number) ? std::nullopt : std::optional(given);
  }

  void read_limits(const syntax::Expression& call) {
    require_operands(call, call.operands.size() == 3,
                     "truncate(d, [low, low, ...], [high, high, ...])");
    const auto side = [&](const syntax::Expression& operand) {
      return elements_of(model_, scope_.bound(operand, KILOCHAIN_INFINITY), operand, dimension_,
                         "a limit for each quantity");
    };
    const std::vector<Expr> lows = side(call.operands[1]);
    const std::vector<Expr> highs = side(call.operands[2]);
    for (std::size_t i = 0; i < dimension_; ++i) {
      limits_[i] = {limit(lows[i], call.operands[1]), limit(highs[i], call.operands[2])};
      if (constant_value(lows[i]) < constant_value(highs[i])) continue;
      throw model_.error(call.span, "each low of truncate must be below its high");
    }
    if (std::ranges::count_if(limits_, &Limits::any) > 2) {
      throw model_.error(call.span,
                         "at most two quantities of a multi_normal can be truncated; give the "
                         "others the limits -inf and inf");
    }
  }

  Expr log_kept() const {
    if (std::ranges::none_of(limits_, &Limits::any)) return model_.graph->literal(0);
    std::vector<Expr> shares;
    for (std::size_t k = 0; k < normals_.size(); ++k) {
      const Expr share =
          box_probability(normals_[k].observed_means(), normals_[k].observed_covariance(), limits_);
      shares.push_back(mixture_span_ ? weights_[k] * share : share);
    }
    return log(maximum(reduce(Op::add, shares), least_kept_share));
  }

  template <class Convert>
  Distribution assembled(const Convert& convert) const {
    Distribution mixture{.weights = weights_, .span = mixture_span_.value_or(syntax::Span{})};
    for (std::size_t k = 0; k < normals_.size(); ++k) {
      mixture.components.push_back(convert(normals_[k]));
      mixture.components.back().span = spans_[k];
    }
    return mixture_span_ ? mixture : mixture.components[0];
  }

  Specification& model_;
  Scope& scope_;
  syntax::Span span_;
  std::size_t dimension_;
  std::vector<Limits> limits_;
  std::vector<MultiNormal> normals_;
  std::vector<syntax::Span> spans_;
  std::vector<Expr> weights_;
  std::optional<syntax::Span> mixture_span_;
};

}  // namespace

bool is_multivariate(const syntax::Expression& distribution) {
  return is_call_of(distribution, multi_normal_name) ||
         std::ranges::any_of(distribution.operands, is_multivariate);
}

MultiNormal read_multi_normal(Specification& model, Scope& scope, const syntax::Expression& call,
                              std::size_t dimension) {
  if (call.operands.size() != 3) {
    throw model.error(call.span, "write multi_normal(means, sds, correlations)");
  }
  if (dimension < 2 || dimension > max_joint_dimension) {
    throw model.error(call.span, fmt::format("multi_normal describes a vector of 2 to {} elements, "
                                             "as in observe [x, y] ~ ..., but this one has {}",
                                             max_joint_dimension, dimension));
  }
  const std::vector none(dimension, model.graph->literal(0));
  MultiNormal normal{.means = elements_of(model, scope.value(call.operands[0]), call.operands[0],
                                          dimension, "a mean for each quantity"),
                     .sds = elements_of(model, scope.value(call.operands[1]), call.operands[1],
                                        dimension, "an sd for each quantity"),
                     .correlations = elements_of(model, scope.value(call.operands[2]),
                                                 call.operands[2], pair_count(dimension),
                                                 "a correlation for each pair of quantities"),
                     .free_noise = none,
                     .fixed_noise = none,
                     .offsets = none};
  check_correlations(model, normal, call.operands[2].span);
  return normal;
}

void read_joint_observation(Specification& model, Scope& scope,
                            const syntax::Expression& distribution,
                            std::span<Observation> quantities) {
  JointReader reader(model, scope, distribution, quantities.size());
  std::vector<std::string> names;
  std::vector<Expr> values;
  for (const Observation& quantity : quantities) {
    if (std::ranges::count(values, quantity.value) > 0) {
      throw model.error(quantity.span, "this observes the same quantity twice");
    }
    names.push_back(quantity.name);
    values.push_back(quantity.value);
  }
  const auto joint = std::make_shared<JointObservation>(names);
  static_cast<Observation&>(*joint) = quantities[0];
  reader.describe(*joint, values);
  for (std::size_t axis = 0; axis < quantities.size(); ++axis) {
    quantities[axis].distribution = reader.marginal(axis);
    quantities[axis].joint = joint;
    quantities[axis].axis = axis;
  }
}

}  // namespace kilochain::model
