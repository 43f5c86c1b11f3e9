#include "host/reject/variate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/model/scope.hpp"

namespace kilochain::rejection {
namespace {

using model::Distribution;
using model::Expr;
using model::Range;
using model::Specification;

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr std::size_t sample_size = 1001;
/// Above this, rounding moves the log probability of a count by more than AcceptDraw's slack.
constexpr double largest_count = 1e8;

void refuse_names(const Specification& model, const syntax::Expression& expression) {
  if (expression.kind == syntax::Expression::Kind::name &&
      (expression.text != "pi" || expression.quoted)) {
    throw model.error(expression.span,
                      "expected a distribution with numbers for arguments, such as beta(4, 1)");
  }
  for (const syntax::Expression& operand : expression.operands) refuse_names(model, operand);
}

Distribution parse_distribution(Specification& model) {
  const std::vector<syntax::Statement> statements = syntax::parse(model.text);
  if (statements.size() > 1) throw model.error(statements[1].span, "expected one line");
  const syntax::Expression& call = statements.front().right;
  refuse_names(model, call);
  const Table no_table("", {});
  const auto distributions = model::Scope(model, no_table, {}).distributions(call);
  if (distributions.size() > 1) {
    throw model.error(call.span, fmt::format("this gives {} distributions; to draw from one of "
                                             "them each time, write mixture(weights, ...)",
                                             distributions.size()));
  }
  return distributions.front();
}

double number_of(const Specification& model, Expr expression, syntax::Span span) {
  const double number = model::constant_value(expression).value_or(unbounded);
  if (std::isfinite(number)) return number;
  throw model.error(span, "every argument must be a finite number");
}

void set_support(Part& part) {
  const auto [a, b, c] = part.arguments;
  const auto set = [&](double low, double high, double least = -unbounded,
                       double most = unbounded) {
    part.low = low;
    part.high = high;
    part.least = std::max({low, least, -largest_value});
    part.most = std::min({high, most, largest_value});
  };
  switch (part.family->support) {
    case Range::positive: set(0, unbounded, least_positive_value); break;
    case Range::not_negative: set(0, unbounded); break;
    case Range::open_unit: set(0, 1, least_positive_value, std::nextafter(1.0, 0.0)); break;
    case Range::between:
    case Range::log_between: set(a, b); break;
    case Range::count: set(0, a > 0 ? unbounded : 0); break;
    case Range::binary: set(std::floor(a), std::ceil(a)); break;
    case Range::count_to_first: set(a * std::floor(b), a * std::ceil(b)); break;
    default: set(-unbounded, unbounded);
  }
}

Part read_part(const Specification& model, const Distribution& distribution, double weight) {
  const model::Family& family = *distribution.family;
  Part part{.family = &family, .weight = weight};
  for (std::size_t i = 0; i < family.arguments.size(); ++i) {
    const auto [name, range] = family.arguments[i];
    const Expr argument = distribution.arguments[i];
    part.arguments[i] = number_of(model, argument, distribution.span);
    if (model::constant_value(lies_in(range, argument, distribution.arguments)) == 1) continue;
    throw model.error(distribution.span, fmt::format("{}'s {} must be {}, not {}", family.name,
                                                     name, describe(range), part.arguments[i]));
  }
  if (is_discrete(family.support) && part.arguments[0] > largest_count) {
    throw model.error(distribution.span,
                      fmt::format("counts above {:g} are out of reach; use a normal distribution",
                                  largest_count));
  }
  set_support(part);
  RandomEngine random(0, Stream::checks);
  for (std::size_t i = 0; i < sample_size; ++i) {
    part.sample.push_back(
        std::min(std::max(family.draw(part.arguments, random), part.least), part.most));
  }
  std::ranges::sort(part.sample);
  return part;
}

void add_parts(const Specification& model, const Distribution& distribution, double weight,
               std::vector<Part>& parts) {
  if (distribution.family != nullptr) {
    Part part = read_part(model, distribution, weight);
    if (weight > 0) parts.push_back(std::move(part));
    return;
  }
  std::vector<double> shares;
  double total = 0;
  for (const Expr share : distribution.weights) {
    total += shares.emplace_back(number_of(model, share, distribution.span));
  }
  if (std::ranges::min(shares) < 0) {
    throw model.error(distribution.span, "the weights of a mixture cannot be negative");
  }
  if (std::abs(total - 1) > 1e-6) {
    throw model.error(
        distribution.span,
        fmt::format("the weights of a mixture must add up to 1, not {:.7g}", total));
  }
  for (std::size_t k = 0; k < shares.size(); ++k) {
    add_parts(model, distribution.components[k], weight * shares[k] / total, parts);
  }
}

}  // namespace

double Part::quantile(double share) const {
  return sample[static_cast<std::size_t>(share * static_cast<double>(sample.size() - 1))];
}

bool Part::has_infinite_variance() const {
  using kernels::Law;
  const Law law = family->law;
  if (law == Law::student_t || law == Law::inverse_gamma) return arguments[0] <= 2;
  return law == Law::cauchy || law == Law::half_cauchy;
}

Variate read_variate(Specification& model, const std::string& role, const std::string& text) {
  model.text = {role, "x ~ " + text};
  Variate variate{parse_distribution(model)};
  add_parts(model, variate.distribution, 1, variate.parts);
  const auto counts = [](const Part& part) { return is_discrete(part.family->support); };
  variate.discrete = counts(variate.parts.front());
  if (std::ranges::count(variate.parts, !variate.discrete, counts) > 0) {
    throw model.error(variate.distribution.span,
                      "a mixture of discrete and continuous components has no density");
  }
  return variate;
}

}  // namespace kilochain::rejection
