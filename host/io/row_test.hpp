// The test of --where, with its names looked up and its constants worked out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "host/language/syntax.hpp"
#include "kilochain/table.hpp"

namespace kilochain::io {

/// Has a number for each row. A test is 1 or 0, and NaN is unknown.
struct Term {
  enum class Op : std::uint8_t {
    number,
    string,
    column,
    missing,
    fill,
    choose,
    both,
    either,
    opposite,
    less,
    at_most,
    equal,
    add,
    subtract,
    multiply,
    divide,
    power,
    minimum,
    maximum,
    function,
  };
  /// Of one argument.
  struct Function {
    const char* name;
    double (*value)(double);
    /// Null unless the function increases, from the value `range_low`.
    double (*inverse)(double) = nullptr;
    double range_low = -std::numeric_limits<double>::infinity();
  };

  Op op = Op::number;
  std::vector<Term> operands = {};
  double number = 0;
  std::string label = {};  ///< of a string or a long integer, as Column::text would give it
  std::size_t column = 0;
  const Function* function = nullptr;

  bool is_comparison() const { return op == Op::less || op == Op::at_most || op == Op::equal; }
  bool reads(std::size_t index) const;
};

/// Throws InputError, which points into `test`.
Term compile_test(const std::string& test, const Table& table);

/// One operation on numbers, for every Op from `missing` on.
double apply(const Term& term, double a, double b, double c);

std::vector<Cut> cuts_of(const Term& test, std::size_t columns);

}  // namespace kilochain::io
