#include "host/model/scope.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/io/names.hpp"
#include "host/model/effects.hpp"

namespace kilochain::model {
namespace {

constexpr int max_nested_components = 1000;

using syntax::Expression;
using Kind = Expression::Kind;

std::vector<std::string> distribution_names() {
  std::vector<std::string> names{"mixture", "dirichlet", "angle", "lkj", "multi_normal"};
  std::ranges::copy(effect_names(), std::back_inserter(names));
  for (const Family& family : families()) names.emplace_back(family.name);
  return names;
}

bool is_distribution(const std::string& name) {
  return std::ranges::count(distribution_names(), name) > 0;
}

/// Exponents and the 1 of 1 - p or 1 / x shape the code. Other numbers are passed at run time.
bool shapes_the_code(const Expression& operation, std::size_t which) {
  const Expression* operand = &operation.operands[which];
  if (operation.kind != Kind::binary) return false;
  if (operation.text == "^" && which == 1) {
    if (operand->kind == Kind::unary) operand = operand->operands.data();
    return operand->kind == Kind::number;
  }
  return which == 0 && (operation.text == "-" || operation.text == "/") &&
         operand->kind == Kind::number && operand->number == 1;
}

}  // namespace

const Expression& declared_name(const Expression& left) {
  return left.kind == Kind::index ? left.operands[0] : left;
}

Scope::Scope(Specification& model, const Table& table,
             const std::vector<syntax::Statement>& statements)
    : model_(model), graph_(*model.graph), table_(table) {
  for (const syntax::Statement& statement : statements) {
    if (statement.kind == syntax::Statement::Kind::observation) continue;
    const Expression& name = declared_name(statement.left);
    if (const auto [first, added] = declared_.emplace(name.text, name.span); !added) {
      throw model_.error(name.span,
                         fmt::format("'{}' is already defined at {}; a vector is declared once, as "
                                     "in mu[2] ~ normal([1, 5], 3)",
                                     name.text, syntax::place(model_.text, first->second)));
    }
  }
}

void Scope::bind(const Expression& name, const Value& value) {
  bound_[name.text] = value;
  defining_.clear();
}

Value Scope::value(const Expression& expression) {
  if (graph_.size() > max_graph_nodes) {
    throw model_.error(expression.span,
                       fmt::format("the model has over {} operations", max_graph_nodes));
  }
  graph_.set_span(expression.span);
  switch (expression.kind) {
    case Kind::number: return {{graph_.fresh(Op::number, whole, expression.number)}};
    case Kind::name: return named(expression);
    case Kind::vector: return vector(expression);
    case Kind::index: return indexed(expression);
    default: return applied(expression);
  }
}

Value Scope::named(const Expression& name) {
  if (!name.quoted) {
    if (const auto found = bound_.find(name.text); found != bound_.end()) return found->second;
    const auto later = declared_.find(name.text);
    if (later != declared_.end() && !(name.text == defining_ && table_.find_column(name.text))) {
      throw model_.error(name.span,
                         fmt::format("'{}' is used before its definition at {}", name.text,
                                     syntax::place(model_.text, later->second)));
    }
    if (name.text == "inf" && allows_infinity_) return {{graph_.literal(KILOCHAIN_INFINITY)}};
    const auto is_pi = [](const Column& column) { return column.name() == "pi"; };
    if (name.text == "pi" && std::ranges::none_of(table_.columns(), is_pi)) {
      return {{graph_.literal(std::numbers::pi)}};
    }
    if (name.text == "pi") {
      throw model_.error(name.span, fmt::format("{} has a column 'pi'; write `pi` in backticks for "
                                                "the column, or 3.141592653589793 for the number",
                                                table_.name()));
    }
  }
  return {{graph_.leaf(Op::column, static_cast<int>(column(name)), per_row)}};
}

std::size_t Scope::column(const Expression& name) const {
  if (const auto found = table_.find_column(name.text)) return *found;
  std::vector<std::string> known;
  for (const auto& [declared, span] : declared_) known.push_back(declared);
  throw model_.error(name.span, io::no_such_column(table_, name.text, known));
}

Value Scope::vector(const Expression& expression) {
  Value result{.is_vector = true};
  for (const Expression& element : expression.operands) {
    const Value item = value(element);
    if (item.is_vector) {
      throw model_.error(element.span, "this is a vector, and a vector cannot hold vectors");
    }
    result.items.push_back(item.items[0]);
  }
  if (result.items.empty() || std::ssize(result.items) > max_vector_length) {
    throw model_.error(expression.span,
                       fmt::format("a vector holds from 1 to {} elements", max_vector_length));
  }
  return result;
}

std::size_t Scope::grouping_column(const Expression& name) const {
  if (name.quoted || name.text != "row") return column(name);
  const auto own = std::ranges::find(table_.columns(), "row", &Column::name);
  if (own != table_.columns().end() && split_rows(*own).size() < table_.row_count()) {
    throw model_.error(
        name.span, fmt::format("{} has a column 'row' whose values repeat; write `row` in "
                               "backticks to group by it, or rename it to get a value for each row",
                               table_.name()));
  }
  return each_row;
}

std::optional<Domain> Scope::grouping(const Expression& expression) {
  if (expression.kind != Kind::name ||
      (!expression.quoted && declared_.contains(expression.text))) {
    return std::nullopt;
  }
  std::vector<std::size_t>& columns = model_.grouping_columns;
  const std::size_t index = grouping_column(expression);
  if (std::ranges::count(columns, index) == 0) columns.push_back(index);
  return first_grouping + static_cast<int>(std::ranges::find(columns, index) - columns.begin());
}

int Scope::whole_number(const Expression& expression) {
  const Value given = value(expression);
  const auto number = given.is_vector ? std::nullopt : constant_value(given.items[0]);
  if (!number || *number != std::floor(*number)) {
    throw model_.error(expression.span,
                       "the brackets need a fixed whole number; for one parameter per value of a "
                       "column, declare it as in offset[column] ~ normal(0, 1)");
  }
  return static_cast<int>(std::clamp(*number, -1e9, 1e9));
}

Value Scope::indexed(const Expression& expression) {
  const Expression& inside = expression.operands[1];
  Value base = value(expression.operands[0]);
  const std::string name = model_.quote(expression.operands[0].span);
  if (base.is_vector) {
    const int index = whole_number(inside);
    if (index < 0 || index >= std::ssize(base.items)) {
      throw model_.error(inside.span, fmt::format("'{}' has {} elements, numbered from 0 to {}",
                                                  name, base.items.size(), base.items.size() - 1));
    }
    return {{base.items[index]}};
  }
  const Domain domain = base.items[0]->domain;
  if (domain < first_grouping) {
    throw model_.error(expression.span, fmt::format("'{}' is not a vector", name));
  }
  const std::size_t own_column = model_.grouping_columns[domain - first_grouping];
  const bool is_own =
      own_column == each_row ? inside.text == "row" : table_.find_column(inside.text) == own_column;
  if (inside.kind == Kind::name && is_own) return base;
  return {{one_group(base.items[0], inside)}};
}

Expr Scope::one_group(Expr grouped, const Expression& label) {
  const Domain domain = grouped->domain;
  const std::string text = label.kind == Kind::name ? label.text : model_.quote(label.span);
  model_.labels.push_back({Column("", std::vector{text}).text(0), domain, label.span});
  const Expr chosen = graph_.leaf(Op::is_group, static_cast<int>(model_.labels.size()) - 1, domain);
  return sum_over(domain, where(chosen, grouped, grouped.constant(0)));
}

Value Scope::applied(const Expression& expression) {
  if (expression.kind == Kind::call && is_distribution(expression.text)) {
    throw model_.error(expression.span,
                       fmt::format("{} is a distribution, and goes after '~'", expression.text));
  }
  std::vector<Value> operands;
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    Value operand = value(expression.operands[i]);
    if (shapes_the_code(expression, i)) {
      operand.items[0] = graph_.literal(constant_value(operand.items[0]).value_or(0));
    }
    operands.push_back(std::move(operand));
  }
  graph_.set_span(expression.span);
  Value result = apply_builtin(model_, expression, operands);
  if (expression.text == "kepler_rv") {
    for (const auto& elements : broadcast(model_, expression, operands))
      model_.orbits.push_back(Orbit::from(elements));
  }
  return result;
}

std::vector<Distribution> Scope::distributions(const Expression& call) {
  if (call.kind != Kind::call) {
    throw model_.error(call.span, "expected a distribution, such as normal(0, 1)");
  }
  if (call.text == "mixture") return {mixture(call)};
  if (std::ranges::count(effect_names(), call.text) > 0) return with_effect(call);
  if (call.text == "angle") {
    if (!call.operands.empty()) throw model_.error(call.span, "write angle(), with no argument");
    return {{.family = find_family("uniform"),
             .arguments = {graph_.literal(-kernels::pi), graph_.literal(kernels::pi)},
             .span = call.span,
             .circular = true}};
  }
  if (call.text == "lkj" || call.text == "multi_normal") {
    throw model_.error(call.span, call.text == "lkj"
                                      ? "lkj can only be a prior, alone after '~'"
                                      : "in a prior, multi_normal stands alone after '~'");
  }
  const Family* family = find_family(call.text);
  if (family == nullptr) {
    throw model_.error(call.span,
                       call.text == "dirichlet"
                           ? "dirichlet can only be the prior of a vector"
                           : fmt::format("no distribution '{}'{}", call.text,
                                         syntax::suggestion(call.text, distribution_names())));
  }
  if (call.operands.size() != family->arguments.size()) {
    std::vector<std::string_view> names;
    for (const Argument& argument : family->arguments) names.push_back(argument.name);
    throw model_.error(call.span, fmt::format("write {}({})", call.text, fmt::join(names, ", ")));
  }
  std::vector<Value> arguments;
  for (const Expression& operand : call.operands) arguments.push_back(value(operand));
  std::vector<Distribution> result;
  for (auto& elements : broadcast(model_, call, arguments)) {
    result.push_back({.family = family, .arguments = std::move(elements), .span = call.span});
  }
  return result;
}

Distribution Scope::mixture(const Expression& call) {
  if (call.operands.size() < 2) {
    throw model_.error(call.span, "write mixture(weights, d) or mixture(weights, d0, d1, ...)");
  }
  Distribution result{.weights = value(call.operands[0]).items, .span = call.span};
  for (std::size_t i = 1; i < call.operands.size(); ++i) {
    const auto more = distributions(call.operands[i]);
    result.components.insert(result.components.end(), more.begin(), more.end());
  }
  if (result.weights.size() != result.components.size()) {
    throw model_.error(call.operands[0].span,
                       fmt::format("the mixture needs one weight for each component, as in "
                                   "[1 - w, w], but has {} for {}",
                                   result.weights.size(), result.components.size()));
  }
  if (std::ssize(result.components) > max_components) {
    throw model_.error(call.span,
                       fmt::format("a mixture has at most {} components", max_components));
  }
  int families = 0;
  if (result.any([&](const Distribution& part) {
        return part.family != nullptr && ++families > max_nested_components;
      })) {
    throw model_.error(call.span, fmt::format("nested mixtures have at most {} components in all",
                                              max_nested_components));
  }
  gather_limits(model_, result);
  return result;
}

}  // namespace kilochain::model
