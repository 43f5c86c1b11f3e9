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
constexpr std::size_t fewest_in_sample = 20;
/// Above this, rounding moves the log probability of a count by more than AcceptDraw's slack.
constexpr double largest_count = 1e8;

/// `is_end` says that the expression lies in an end of a truncation, which may be infinite.
void refuse_names(const Specification& model, const syntax::Expression& expression,
                  bool is_end = false) {
  const bool is_number = expression.text == "pi" || (is_end && expression.text == "inf");
  if (expression.kind == syntax::Expression::Kind::name && (!is_number || expression.quoted)) {
    throw model.error(expression.span,
                      "expected a distribution with numbers for arguments, such as beta(4, 1)");
  }
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    refuse_names(model, expression.operands[i], is_end || (i > 0 && expression.text == "truncate"));
  }
}

Distribution parse_distribution(Specification& model) {
  const std::vector<syntax::Statement> statements = syntax::parse(model.text);
  if (statements.size() > 1) throw model.error(statements[1].span, "expected one line");
  const syntax::Expression& call = statements.front().right;
  refuse_names(model, call);
  const Table no_table("", {});
  const auto distributions = model::Scope(model, no_table, statements).distributions(call);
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

/// What the truncations around a distribution leave of the axis.
struct Window {
  double low = -unbounded;
  double high = unbounded;
};

Window truncated(const Specification& model, const Distribution& distribution, Window window) {
  for (const model::Effect& truncation : distribution.effects) {
    const double low = model::constant_value(truncation.arguments[0]).value_or(unbounded);
    const double high = model::constant_value(truncation.arguments[1]).value_or(-unbounded);
    if (!(low < high)) throw model.error(truncation.span, "the low end must be below the high end");
    window = {std::max(window.low, low), std::min(window.high, high)};
  }
  return window;
}

void set_support(Part& part, Window window) {
  const auto [a, b, c] = part.arguments;
  if (is_discrete(part.family->support)) window = {std::ceil(window.low), std::floor(window.high)};
  const auto set = [&](double low, double high, double least = -unbounded,
                       double most = unbounded) {
    low = std::max(low, window.low);
    high = std::min(high, window.high);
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

/// A truncated part keeps the draws that fall within it. If it lies so far out that few do, even
/// steps from its nearer end stand in for them.
std::vector<double> sample_of(const Part& part) {
  RandomEngine random(0, Stream::checks);
  std::vector<double> sample(sample_size);
  for (double& x : sample) x = part.family->draw(part.arguments, random);
  std::ranges::sort(sample);
  const double middle = sample[sample_size / 2];
  const double spread = sample[3 * sample_size / 4] - sample[sample_size / 4];
  std::erase_if(sample, [&](double x) { return x < part.low || x > part.high; });
  if (sample.size() < fewest_in_sample) {
    const double near = std::min(std::max(middle, part.low), part.high);
    sample.clear();
    for (std::size_t i = 0; i < fewest_in_sample; ++i) {
      sample.push_back(std::lerp(std::max(near - spread, part.low),
                                 std::min(near + spread, part.high),
                                 static_cast<double>(i) / (fewest_in_sample - 1)));
    }
  }
  for (double& x : sample) x = std::min(std::max(x, part.least), part.most);
  return sample;
}

Part read_part(const Specification& model, const Distribution& distribution, double weight,
               Window window) {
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
  set_support(part, window);
  part.sample = sample_of(part);
  return part;
}

void add_parts(const Specification& model, const Distribution& distribution, double weight,
               Window window, std::vector<Part>& parts) {
  window = truncated(model, distribution, window);
  if (distribution.family != nullptr) {
    Part part = read_part(model, distribution, weight, window);
    const bool remains =
        is_discrete(part.family->support) ? part.low <= part.high : part.low < part.high;
    if (weight > 0 && remains) parts.push_back(std::move(part));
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
    throw model.error(distribution.span,
                      fmt::format("the weights of a mixture must add up to 1, not {:.7g}", total));
  }
  for (std::size_t k = 0; k < shares.size(); ++k) {
    add_parts(model, distribution.components[k], weight * shares[k] / total, window, parts);
  }
}

}  // namespace

double Part::quantile(double share) const {
  return sample[static_cast<std::size_t>(share * static_cast<double>(sample.size() - 1))];
}

bool Part::has_infinite_variance() const {
  using kernels::Law;
  const Law law = family->law;
  if (std::isfinite(high - low)) return false;
  if (law == Law::student_t || law == Law::inverse_gamma) return arguments[0] <= 2;
  return law == Law::cauchy || law == Law::half_cauchy;
}

Variate read_variate(Specification& model, const std::string& role, const std::string& text) {
  model.text = {role, "x ~ " + text};
  Variate variate{parse_distribution(model)};
  add_parts(model, variate.distribution, 1, {}, variate.parts);
  if (variate.parts.empty()) {
    throw model.error(variate.distribution.span, "the truncation leaves no values");
  }
  const auto counts = [](const Part& part) { return is_discrete(part.family->support); };
  variate.discrete = counts(variate.parts.front());
  if (std::ranges::count(variate.parts, !variate.discrete, counts) > 0) {
    throw model.error(variate.distribution.span,
                      "a mixture of discrete and continuous components has no density");
  }
  return variate;
}

}  // namespace kilochain::rejection
