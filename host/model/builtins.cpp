#include "host/model/builtins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace kilochain::model {
namespace {

using Operands = const std::vector<Expr>&;

struct Elementwise {
  std::size_t arity;
  std::function<Expr(Operands)> build;
};

Elementwise direct(Op op, std::size_t arity) {
  return {arity, [op](Operands x) { return x[0].graph->make(op, x); }};
}

const std::multimap<std::string, Elementwise>& elementwise_functions() {
  static const auto functions = [] {
    std::multimap<std::string, Elementwise> all{
        {"+", direct(Op::add, 2)},
        {"-", direct(Op::subtract, 2)},
        {"-", direct(Op::negate, 1)},
        {"*", direct(Op::multiply, 2)},
        {"/", direct(Op::divide, 2)},
        {"^", direct(Op::pow, 2)},
        {"<", direct(Op::less, 2)},
        {"<=", direct(Op::less_equal, 2)},
        {"==", direct(Op::equal, 2)},
        {">", {2, [](Operands x) { return less(x[1], x[0]); }}},
        {">=", {2, [](Operands x) { return less_equal(x[1], x[0]); }}},
        {"!=", {2, [](Operands x) { return 1 - equal(x[0], x[1]); }}},
        {"abs", direct(Op::fabs, 1)},
        {"min", direct(Op::minimum, 2)},
        {"max", direct(Op::maximum, 2)},
        {"pow", direct(Op::pow, 2)},
        {"atan2", direct(Op::atan2, 2)},
        {"where", direct(Op::where, 3)},
        {"log10", {1, [](Operands x) { return log(x[0]) * std::numbers::log10e; }}},
        {"log2", {1, [](Operands x) { return log(x[0]) * std::numbers::log2e; }}},
        {"logit", {1, [](Operands x) { return log(x[0]) - log(1 - x[0]); }}},
        {"hypot", {2, [](Operands x) { return sqrt(square(x[0]) + square(x[1])); }}},
        {"round", {1, [](Operands x) { return floor(x[0] + 0.5); }}},
        {"sign", {1, [](Operands x) { return less(0, x[0]) - less(x[0], 0); }}},
        {"normal_cdf", {1, [](Operands x) { return 0.5 * erfc(-std::sqrt(0.5) * x[0]); }}},
        {"kepler_rv", {6, [](Operands x) { return Orbit::from(x).velocity(); }}},
        {"missing", {1, [](Operands x) { return is_missing(x[0]); }}},
        {"fill", {2, [](Operands x) { return where(is_missing(x[0]), x[1], x[0]); }}},
    };
    for (const Op op :
         {Op::exp, Op::exp2, Op::expm1,  Op::log,   Op::log1p, Op::sqrt,     Op::square,  Op::sin,
          Op::cos, Op::tan,  Op::asin,   Op::acos,  Op::atan,  Op::sinh,     Op::cosh,    Op::tanh,
          Op::erf, Op::erfc, Op::lgamma, Op::floor, Op::ceil,  Op::logistic, Op::softplus}) {
      all.emplace(function_name(op), direct(op, 1));
    }
    return all;
  }();
  return functions;
}

const std::map<std::string, Op>& reductions() {
  static const std::map<std::string, Op> all{{"sum", Op::column_sum},
                                             {"mean", Op::column_mean},
                                             {"sd", Op::column_sd},
                                             {"min", Op::column_min},
                                             {"max", Op::column_max}};
  return all;
}

/// The sum, mean or sd, given a way to add up any function of the items.
template <class Sum>
Expr moment(Op statistic, Expr count, Sum sum) {
  const Expr total = sum([](Expr x) { return x; });
  if (statistic == Op::column_sum) return total;
  const Expr mean = total / count;
  if (statistic == Op::column_mean) return mean;
  return sqrt(sum([&](Expr x) { return square(x - mean); }) / (count - 1));
}

Expr reduce_vector(Op statistic, const std::vector<Expr>& items) {
  if (statistic == Op::column_min) return reduce(Op::minimum, items);
  if (statistic == Op::column_max) return reduce(Op::maximum, items);
  return moment(statistic, items[0].constant(static_cast<double>(items.size())), [&](auto term) {
    std::vector<Expr> terms(items.size());
    std::ranges::transform(items, terms.begin(), term);
    return reduce(Op::add, terms);
  });
}

Expr apply_reduction(const Specification& model, const syntax::Expression& call,
                     const Value& value) {
  const Op statistic = reductions().at(call.text);
  if (value.is_vector) return reduce_vector(statistic, value.items);
  const Expr x = value.items[0];
  if (x->domain == per_row && !x->varies) return x.graph->make(statistic, {x});
  if (x->domain >= first_grouping && statistic <= Op::column_sd) {
    return moment(statistic, x.graph->leaf(Op::count, x->domain, whole),
                  [&](auto term) { return sum_over(x->domain, term(x)); });
  }
  throw model.error(call.span, fmt::format("{} reduces a vector, or a column that involves no "
                                           "parameter; this is neither",
                                           call.text));
}

InputError no_such_call(const Specification& model, const syntax::Expression& call) {
  std::vector<std::string> names;
  std::string counts = reductions().contains(call.text) ? "1" : "";
  for (const auto& [name, statistic] : reductions()) names.push_back(name);
  for (const auto& [name, function] : elementwise_functions()) {
    names.push_back(name);
    if (name == call.text)
      counts += fmt::format("{}{}", counts.empty() ? "" : " or ", function.arity);
  }
  if (counts.empty()) {
    return model.error(call.span, fmt::format("no function '{}'{}", call.text,
                                              syntax::suggestion(call.text, names)));
  }
  return model.error(call.span, fmt::format("{} takes {} argument{}, not {}", call.text, counts,
                                            counts == "1" ? "" : "s", call.operands.size()));
}

}  // namespace

std::vector<std::vector<Expr>> broadcast(const Specification& model,
                                         const syntax::Expression& operation,
                                         const std::vector<Value>& operands) {
  std::size_t length = 1;
  for (const Value& operand : operands) {
    const std::size_t size = operand.items.size();
    if (size > 1 && length > 1 && size != length) {
      throw model.error(operation.span,
                        fmt::format("vectors of lengths {} and {} do not match", length, size));
    }
    length = std::max(length, size);
  }
  std::vector<std::vector<Expr>> elements(length);
  for (std::size_t i = 0; i < length; ++i) {
    for (const Value& operand : operands) {
      elements[i].push_back(operand.items[operand.items.size() == 1 ? 0 : i]);
    }
  }
  return elements;
}

Value apply_builtin(const Specification& model, const syntax::Expression& operation,
                    const std::vector<Value>& operands) {
  if (operands.size() == 1 && reductions().contains(operation.text)) {
    return {{apply_reduction(model, operation, operands[0])}};
  }
  const auto [first, last] = elementwise_functions().equal_range(operation.text);
  const auto found =
      std::find_if(first, last, [&](auto& entry) { return entry.second.arity == operands.size(); });
  if (found == last) throw no_such_call(model, operation);
  Value result{.is_vector = std::ranges::any_of(operands, &Value::is_vector)};
  for (const auto& element : broadcast(model, operation, operands)) {
    result.items.push_back(found->second.build(element));
  }
  return result;
}

Expr is_missing(Expr value) {
  Graph& graph = *value.graph;
  const Expr never = value.constant(0);
  const auto either = [&](Expr a, Expr b) {
    return a == never ? b : b == never ? a : maximum(a, b);
  };
  std::map<int, Expr> missing;
  for (const int id : graph.closure({value})) {
    const Expr node = graph.at(id);
    const auto of_input = [&](std::size_t which) { return missing.at(node->inputs[which]); };
    Expr result = node->op == Op::column ? graph.leaf(Op::blank, node->index, per_row) : never;
    if (node->op == Op::where && !node.input(0)->varies) {
      // Only the branch that a row takes counts.
      result = either(of_input(0), where(node.input(0), of_input(1), of_input(2)));
    } else if (is_elementwise(node->op)) {
      for (std::size_t i = 0; i < node->inputs.size(); ++i) result = either(result, of_input(i));
    }
    missing[id] = result;
  }
  return missing.at(value.id);
}

}  // namespace kilochain::model
