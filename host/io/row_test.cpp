// Turns the syntax tree of a test into terms.
#include "host/io/row_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "host/io/cell.hpp"
#include "host/io/cells.hpp"
#include "host/io/names.hpp"

namespace kilochain::io {
namespace {

using Op = Term::Op;
using syntax::Expression;

constexpr double unbounded = std::numeric_limits<double>::infinity();

constexpr Term::Function functions_of_one[] = {
    {"log", [](double x) { return std::log(x); }, [](double y) { return std::exp(y); }},
    {"log10", [](double x) { return std::log10(x); }, [](double y) { return std::pow(10, y); }},
    {"log2", [](double x) { return std::log2(x); }, [](double y) { return std::exp2(y); }},
    {"log1p", [](double x) { return std::log1p(x); }, [](double y) { return std::expm1(y); }},
    {"exp", [](double x) { return std::exp(x); }, [](double y) { return std::log(y); }, 0},
    {"expm1", [](double x) { return std::expm1(x); }, [](double y) { return std::log1p(y); }, -1},
    {"sqrt", [](double x) { return std::sqrt(x); }, [](double y) { return y * y; }, 0},
    {"logistic", [](double x) { return 1 / (1 + std::exp(-x)); },
     [](double y) { return y < 1 ? std::log(y / (1 - y)) : unbounded; }, 0},
    {"abs", [](double x) { return std::abs(x); }},
    {"floor", [](double x) { return std::floor(x); }},
    {"ceil", [](double x) { return std::ceil(x); }},
    {"round", [](double x) { return std::floor(x + 0.5); }},
    {"sin", [](double x) { return std::sin(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"tan", [](double x) { return std::tan(x); }},
    {"asin", [](double x) { return std::asin(x); }},
    {"acos", [](double x) { return std::acos(x); }},
    {"atan", [](double x) { return std::atan(x); }},
    {"tanh", [](double x) { return std::tanh(x); }}};

struct Spelled {
  std::string_view name;
  Op op;
  std::size_t operands;
};

constexpr Spelled operations[] = {
    {"and", Op::both, 2},        {"or", Op::either, 2},  {"not", Op::opposite, 1},
    {"<", Op::less, 2},          {"<=", Op::at_most, 2}, {"==", Op::equal, 2},
    {"+", Op::add, 2},           {"-", Op::subtract, 2}, {"*", Op::multiply, 2},
    {"/", Op::divide, 2},        {"^", Op::power, 2},    {"pow", Op::power, 2},
    {"missing", Op::missing, 1}, {"fill", Op::fill, 2},  {"where", Op::choose, 3},
    {"min", Op::minimum, 2},     {"max", Op::maximum, 2}};

class TestCompiler {
 public:
  TestCompiler(const ModelText& test, const Table& table) : test_(test), table_(table) {}

  /// Of anything but text.
  Term numeric(const Expression& node) const {
    Term term = any(node);
    if (term.op == Op::string) fail(node, "text can only be compared with a column");
    return term;
  }

 private:
  [[noreturn]] void fail(const Expression& node, const std::string& message) const {
    throw syntax::error_at(test_, node.span, message);
  }

  static Term constant(double number) { return {.number = number}; }

  static Term folded(Term term) {
    std::array<double, 3> values{};
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      if (term.operands[i].op != Op::number) return term;
      values.at(i) = term.operands[i].number;
    }
    return constant(apply(term, values[0], values[1], values[2]));
  }

  Term any(const Expression& node) const {
    using Kind = Expression::Kind;
    if (node.is_string) return string(node.text);
    if (node.kind == Kind::number) return literal(node, "");
    if (node.kind == Kind::name) return name(node);
    if (node.kind == Kind::vector || node.kind == Kind::index) {
      fail(node, "a test has no vectors; put a name that holds brackets in backticks");
    }
    if (node.kind == Kind::unary && node.text == "-") {
      const Expression& operand = node.operands[0];
      if (operand.kind == Kind::number) return literal(operand, "-");
      return folded({Op::multiply, {constant(-1), numeric(operand)}});
    }
    if (node.text == ">") return comparison(Op::less, node.operands[1], node.operands[0]);
    if (node.text == ">=") return comparison(Op::at_most, node.operands[1], node.operands[0]);
    if (node.text == "!=") {
      return folded({Op::opposite, {comparison(Op::equal, node.operands[0], node.operands[1])}});
    }
    return operation(node);
  }

  /// Read as a cell is, so that "12" matches 12.0.
  static Term string(const std::string& text) {
    const Column cell("", std::vector{text});
    return {.op = Op::string, .number = cell.numbers()[0], .label = cell.text(0)};
  }

  Term literal(const Expression& node, const std::string& sign) const {
    Term term = constant(sign.empty() ? node.number : -node.number);
    if (node.number >= inexact_integers) term.label = string(sign + node.text).label;
    return term;
  }

  Term name(const Expression& node) const {
    if (const auto found = table_.find_column(node.text)) {
      const bool is_pi = node.text == "pi" && table_.columns()[*found].name() != "pi";
      if (!is_pi || node.quoted) return {.op = Op::column, .column = *found};
    }
    if (node.text == "pi" && !node.quoted) return constant(std::numbers::pi);
    if (const Cell cell = read_cell(node.text); cell.kind == Cell::Kind::truth) {
      return constant(cell.value);
    }
    for (const Column& column : table_.columns()) {
      for (std::size_t row = 0; column.is_text() && row < table_.row_count(); ++row) {
        if (Cells::of(column).spellings[row] != node.text) continue;
        fail(node, fmt::format("no column '{0}' in {1}; write text in quotes, as \"{0}\", and put "
                               "the whole test in single quotes for the shell",
                               node.text, table_.name()));
      }
    }
    fail(node, no_such_column(table_, node.text));
  }

  Term comparison(Op op, const Expression& left, const Expression& right) const {
    const auto side = [&](const Expression& node, const Expression& other) {
      Term term = any(node);
      if (term.op != Op::string) return term;
      if (term.label.empty())
        fail(node, "this text stands for a blank; test for one with missing()");
      return other.kind == Expression::Kind::name && !other.is_string ? term : numeric(node);
    };
    return folded({op, {side(left, right), side(right, left)}});
  }

  Term operation(const Expression& node) const {
    Term term{Op::function};
    std::size_t wanted = 1;
    if (const auto* known = std::ranges::find(operations, node.text, &Spelled::name);
        known != std::end(operations)) {
      term.op = known->op;
      wanted = known->operands;
    } else {
      term.function = &function_named(node);
    }
    if (node.operands.size() != wanted) {
      fail(node, fmt::format("{} takes {} argument{}", node.text, wanted, wanted > 1 ? "s" : ""));
    }
    if (term.is_comparison()) return comparison(term.op, node.operands[0], node.operands[1]);
    for (const Expression& operand : node.operands) term.operands.push_back(numeric(operand));
    return folded(std::move(term));
  }

  const Term::Function& function_named(const Expression& call) const {
    std::vector<std::string> names;
    for (const Term::Function& function : functions_of_one) {
      if (call.text == function.name) return function;
      names.emplace_back(function.name);
    }
    for (const Spelled& known : operations) names.emplace_back(known.name);
    const std::string hint = syntax::suggestion(call.text, names);
    fail(call, fmt::format("a test has no function '{}'{}", call.text,
                           hint.empty() ? "; find blanks with missing(x)" : hint));
  }

  const ModelText& test_;
  const Table& table_;
};

}  // namespace

bool Term::reads(std::size_t index) const {
  if (op == Op::column) return column == index;
  return std::ranges::any_of(operands, [index](const Term& term) { return term.reads(index); });
}

Term compile_test(const std::string& test, const Table& table) {
  const ModelText text{"where", test};
  return TestCompiler(text, table).numeric(syntax::parse_test(text));
}

double apply(const Term& term, double a, double b, double c) {
  const auto is_true = [](double x) { return x < 0 || x > 0; };
  if (term.op == Op::missing) return std::isnan(a) ? 1 : 0;
  if (term.op == Op::fill) return std::isnan(a) ? b : a;
  if (term.op == Op::both && (a == 0 || b == 0)) return 0;
  if (term.op == Op::either && (is_true(a) || is_true(b))) return 1;
  if (term.op == Op::choose && !std::isnan(a)) return a != 0 ? b : c;
  if (std::isnan(a) || std::isnan(b)) return not_a_number;
  switch (term.op) {
    case Op::both: return 1;
    case Op::opposite: return a == 0 ? 1 : 0;
    case Op::less: return a < b ? 1 : 0;
    case Op::at_most: return a <= b ? 1 : 0;
    case Op::equal: return a == b ? 1 : 0;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::power: return std::pow(a, b);
    case Op::minimum: return std::min(a, b);
    case Op::maximum: return std::max(a, b);
    case Op::function: return term.function->value(a);
    default: return 0;  // `either`, of two that are false
  }
}

}  // namespace kilochain::io
