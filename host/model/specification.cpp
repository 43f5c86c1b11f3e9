#include "host/model/specification.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/model/effects.hpp"
#include "host/model/joint_priors.hpp"
#include "host/model/joint_reader.hpp"
#include "host/model/scope.hpp"

namespace kilochain::model {
namespace {

constexpr std::size_t max_quantities = 100'000;

using syntax::Expression;
using syntax::Statement;

/// Turns statements into the parts of a Specification, one at a time.
class StatementReader {
 public:
  StatementReader(Specification& model, Scope& scope) : model_(model), scope_(scope) {}

  void read(const Statement& statement) {
    if (statement.kind == Statement::Kind::prior) declare(statement.left, statement.right);
    if (statement.kind == Statement::Kind::definition) define(statement.left, statement.right);
    if (statement.kind == Statement::Kind::observation) observe(statement);
  }

 private:
  struct Shape {
    int length = 1;
    bool is_vector = false;
    Domain domain = whole;
  };

  Shape shape_of(const Expression& left) {
    if (left.kind == Expression::Kind::name) return {};
    const Expression& inside = left.operands[1];
    if (const auto domain = scope_.grouping(inside)) return {.domain = *domain};
    const int length = scope_.whole_number(inside);
    if (length < 1 || length > max_vector_length) {
      throw model_.error(inside.span,
                         fmt::format("in a prior the brackets hold the vector's length, from 1 to "
                                     "{}; give each element its own prior as in "
                                     "mu[2] ~ normal([1, 5], 3)",
                                     max_vector_length));
    }
    return {.length = length, .is_vector = true};
  }

  void declare(const Expression& left, const Expression& right) {
    const Expression& name = declared_name(left);
    const Shape shape = shape_of(left);
    const bool simplex = right.kind == Expression::Kind::call && right.text == "dirichlet";
    const auto priors = simplex ? concentrations(right, shape)
                        : is_joint_prior(right)
                            ? conditional_priors(model_, scope_, right, shape.length)
                            : scope_.distributions(right);
    if (priors.size() > 1 && std::ssize(priors) != shape.length) {
      throw model_.error(
          right.span,
          fmt::format("this gives {0} priors, but '{1}' has {2}; write "
                      "{1}[{0}] for a vector of {0}",
                      priors.size(), name.text,
                      shape.is_vector ? fmt::format("{} elements", shape.length) : "one value"));
    }
    Value value{.is_vector = shape.is_vector};
    const int first = static_cast<int>(model_.unknowns.size());
    for (int i = 0; i < shape.length; ++i) {
      value.items.push_back(model_.graph->leaf(Op::parameter, first + i, shape.domain));
      Distribution prior = priors[priors.size() == 1 ? 0 : i];
      if (!simplex) require_continuous(prior);
      move_to(shape.domain, prior);
      model_.unknowns.push_back({element_name(name.text, value, i), value.items.back(),
                                 std::move(prior), first, simplex ? shape.length : 0});
    }
    bind(name, value, false);
  }

  std::vector<Distribution> concentrations(const Expression& call, const Shape& shape) {
    if (call.operands.size() != 1 || !shape.is_vector) {
      throw model_.error(call.span,
                         "dirichlet is the prior of a vector, and takes one argument, as in "
                         "w[3] ~ dirichlet(1)");
    }
    std::vector<Distribution> priors;
    for (const Expr item : scope_.value(call.operands[0]).items) {
      priors.push_back({.arguments = {item}, .span = call.span});
    }
    return priors;
  }

  void require_continuous(const Distribution& prior) const {
    if (prior.family != nullptr && is_discrete(prior.family->support)) {
      throw model_.error(prior.span, fmt::format("{} can only be observed, since parameters are "
                                                 "continuous; for a label on each row, observe a "
                                                 "mixture",
                                                 prior.name()));
    }
    for (const Distribution& component : prior.components) require_continuous(component);
  }

  /// A prior for each group may use columns that are constant within groups.
  void move_to(Domain domain, Distribution& prior) {
    Graph& graph = *model_.graph;
    prior.rewrite([&](Expr argument) {
      if (argument->domain == per_row && domain != whole) {
        argument = graph.substitute(argument, [&](Expr x) -> std::optional<Expr> {
          if (x->domain != per_row) return x;
          if (x->op == Op::gather && x.input(0)->domain == domain) return x.input(0);
          return x->varies ? std::nullopt : std::optional(graph.make(Op::group_value, {x}, domain));
        });
      }
      if (argument->domain != whole && argument->domain != domain) {
        throw model_.error(
            prior.span, domain == whole
                            ? "a prior cannot differ from row to row; to model a column, start "
                              "the line with 'observe', or reduce the column with mean or sd"
                            : "this prior depends on a parameter of another grouping; add the two "
                              "effects in the likelihood instead");
      }
      return argument;
    });
  }

  void define(const Expression& name, const Expression& right) {
    scope_.start_defining(name.text);
    bind(name, scope_.value(right), true);
  }

  void bind(const Expression& name, const Value& value, bool derived) {
    scope_.bind(name, value);
    const auto per_table = [](Expr item) { return item->domain != per_row; };
    const auto varies = [](Expr item) { return item->varies; };
    if (!std::ranges::all_of(value.items, per_table) || std::ranges::none_of(value.items, varies)) {
      return;
    }
    if (model_.quantities.size() + value.items.size() > max_quantities) {
      throw model_.error(name.span,
                         fmt::format("a model reports at most {} quantities", max_quantities));
    }
    for (int i = 0; i < std::ssize(value.items); ++i) {
      const NameParts parts{name.text, value.is_vector ? std::optional(i) : std::nullopt};
      model_.quantities.push_back(
          {element_name(name.text, value, i), value.items[i], derived, parts});
    }
  }

  static std::string element_name(const std::string& name, const Value& value, int i) {
    return value.is_vector ? fmt::format("{}[{}]", name, i) : name;
  }

  std::string words_of(const Expression& expression) const {
    if (expression.kind == Expression::Kind::name) return expression.text;
    std::string words = model_.quote(expression.span);
    std::erase(words, '`');
    return words;
  }

  std::string observed_name(const Expression& left, const Value& value, int i) const {
    const std::string words = left.kind == Expression::Kind::vector
                                  ? words_of(left.operands[i])
                                  : element_name(words_of(left), value, i);
    std::string name = words;
    for (int repeat = 2; std::ranges::count(model_.observations, name, &Observation::name) > 0;
         ++repeat) {
      name = fmt::format("{}_{}", words, repeat);
    }
    return name;
  }

  std::optional<Expr> weight_of(const Statement& statement) {
    if (!statement.weight) return std::nullopt;
    const Value weight = scope_.value(*statement.weight);
    if (weight.is_vector || weight.items[0]->varies) {
      throw model_.error(statement.weight->span,
                         "a weight is one number for each row, and cannot depend on a parameter");
    }
    if (std::ranges::count(model_.grouping_columns, each_row) > 0) {
      throw model_.error(statement.weight->span,
                         "a weight makes a row stand for several, but they would have to share its "
                         "latent values; repeat the rows instead");
    }
    return weight.items[0];
  }

  void observe(const Statement& statement) {
    const Value observed = scope_.value(statement.left);
    scope_.start_observing(observed);
    const bool is_joint = is_multivariate(statement.right);
    auto distributions =
        is_joint ? std::vector<Distribution>(1) : scope_.distributions(statement.right);
    std::ranges::for_each(distributions, drop_errors_of_limits);
    const std::optional<Expr> weight = weight_of(statement);
    if (distributions.size() > 1 && distributions.size() != observed.items.size()) {
      throw model_.error(statement.right.span,
                         fmt::format("this gives {} distributions for {} observed value{}; if each "
                                     "row comes from one of them, write mixture(weights, ...)",
                                     distributions.size(), observed.items.size(),
                                     observed.items.size() == 1 ? "" : "s"));
    }
    for (int i = 0; i < std::ssize(observed.items); ++i) {
      if (observed.items[i]->varies) {
        throw model_.error(
            statement.left.span,
            "what is observed must come from the table, but this depends on a "
            "parameter; move the parameter to the right of '~' (a column that shares "
            "a parameter's name goes in backticks)");
      }
      model_.observations.push_back(
          {observed.items[i], distributions[distributions.size() == 1 ? 0 : i], statement.span,
           observed_name(statement.left, observed, i), weight});
    }
    if (is_joint) {
      read_joint_observation(model_, scope_, statement.right,
                             std::span(model_.observations).last(observed.items.size()));
    }
  }

  Specification& model_;
  Scope& scope_;
};

}  // namespace

std::vector<Expr> Distribution::expressions() const {
  std::vector<Expr> all = arguments;
  all.insert(all.end(), weights.begin(), weights.end());
  for (const Distribution& component : components) {
    const auto inner = component.expressions();
    all.insert(all.end(), inner.begin(), inner.end());
  }
  for (const Effect& effect : effects)
    all.insert(all.end(), effect.arguments.begin(), effect.arguments.end());
  if (limit) all.push_back(*limit);
  return all;
}

void Distribution::rewrite(const std::function<Expr(Expr)>& change) {
  for (Expr& x : arguments) x = change(x);
  for (Expr& x : weights) x = change(x);
  for (Distribution& component : components) component.rewrite(change);
  for (Effect& effect : effects) {
    for (Expr& x : effect.arguments) x = change(x);
  }
}

bool Distribution::any(const std::function<bool(const Distribution&)>& test) const {
  return test(*this) ||
         std::ranges::any_of(components, [&](const Distribution& part) { return part.any(test); });
}

bool Distribution::has(Effect::Kind kind) const {
  return any([kind](const Distribution& part) {
    return std::ranges::count(part.effects, kind, &Effect::kind) > 0;
  });
}

bool Distribution::is_surveyed() const {
  return limit || any([](const Distribution& part) { return !part.effects.empty(); });
}

Domain Observation::domain() const {
  if (joint) return joint->domain();
  const auto is_whole = [](Expr x) { return x->domain == whole; };
  return is_whole(value) && is_whole(weight.value_or(value)) &&
                 std::ranges::all_of(distribution.expressions(), is_whole)
             ? whole
             : per_row;
}

const Observation* Specification::reported_mixture() const {
  const auto found = std::ranges::find_if(observations, [](const Observation& observation) {
    return observation.distribution.family == nullptr && observation.domain() == per_row;
  });
  return found == observations.end() ? nullptr : &found->counted();
}

std::vector<const Distribution*> Specification::mixtures() const {
  std::vector<const Distribution*> all;
  const auto collect = [&](const Distribution& part) {
    if (!part.components.empty()) all.push_back(&part);
    return false;
  };
  for (const Observation& observation : observations) {
    if (observation.axis == 0) observation.counted().distribution.any(collect);
  }
  for (const Unknown& unknown : unknowns) unknown.prior.any(collect);
  return all;
}

std::optional<Expr> Specification::row_weight() const {
  std::vector<std::optional<Expr>> weights;
  for (const Observation& observation : observations) {
    if (observation.domain() == per_row) weights.push_back(observation.weight);
  }
  const bool shared =
      !weights.empty() && std::ranges::count(weights, weights[0]) == std::ssize(weights);
  return shared ? weights[0] : std::nullopt;
}

std::string Specification::grouping_name(Domain domain, const Table& table) const {
  const std::size_t column = grouping_columns[domain - first_grouping];
  return column == each_row ? "row" : table.columns()[column].name();
}

std::vector<Expr> Specification::observed_expressions() const {
  std::vector<Expr> all;
  for (const Observation& observation : observations)
    std::ranges::copy(observation.counted().distribution.expressions(), std::back_inserter(all));
  return all;
}

std::vector<Orbit> Specification::fitted_orbits() const {
  if (orbits.empty()) return {};
  std::vector<int> observed = graph->closure(observed_expressions());
  std::vector<Orbit> fitted;
  for (const Orbit& orbit : orbits) {
    const bool has_series = orbit.time->domain == per_row && !orbit.time->varies;
    if (has_series && std::erase(observed, orbit.velocity().id) > 0) fitted.push_back(orbit);
  }
  return fitted;
}

InputError Specification::error(syntax::Span span, const std::string& message) const {
  return syntax::error_at(text, span, message);
}

std::string Specification::quote(syntax::Span span) const {
  return text.text.substr(span.begin, span.end - span.begin);
}

Specification specify(const ModelText& text, const Table& table, LikelihoodFrom source) {
  Specification model{text};
  auto statements = syntax::parse(text);
  // Textbooks often put the likelihood first, so observations may use what is defined below them.
  std::ranges::stable_partition(
      statements, [](const Statement& s) { return s.kind != Statement::Kind::observation; });
  if (source == LikelihoodFrom::caller && !statements.empty() &&
      statements.back().kind == Statement::Kind::observation) {
    throw model.error(
        statements.back().span,
        "the likelihood is a function of yours, so the model holds priors alone; remove this line");
  }
  Scope scope(model, table, statements);
  StatementReader reader(model, scope);
  for (const Statement& statement : statements) reader.read(statement);
  if (model.unknowns.empty()) {
    throw InputError(fmt::format(
        "{}: the model has no parameter; declare one as in mu ~ normal(0, 10)", text.name));
  }
  if (source == LikelihoodFrom::text && model.observations.empty()) {
    throw InputError(fmt::format(
        "{}: the model observes nothing; add a line such as observe x ~ normal(mu, 1)", text.name));
  }
  return model;
}

}  // namespace kilochain::model
