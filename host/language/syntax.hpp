// The syntax tree of a model file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kilochain/fit.hpp"

namespace kilochain::syntax {

/// Byte offsets into ModelText::text.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct Expression {
  enum class Kind : std::uint8_t {
    number,  ///< `number`, written as `text`
    name,    ///< `text`; `quoted` if written in backticks
    vector,  ///< [operands...]
    index,   ///< operands[0][operands[1]]
    call,    ///< text(operands...), a function or a distribution
    unary,   ///< text is "-", or in a test "not"
    binary,  ///< text is one of + - * / ^ < <= > >= == !=, or in a test "and" or "or"
  };
  Kind kind = Kind::number;
  Span span;
  double number = 0;
  std::string text;
  bool quoted = false;
  std::vector<Expression> operands;
  bool is_string = false;  ///< in a test: a `name` that is text in quotes
};

struct Statement {
  enum class Kind : std::uint8_t {
    prior,       ///< left ~ right, where left is a name or an indexed name
    definition,  ///< left = right, where left is a name
    observation  ///< observe left ~ right, perhaps with a weight
  };
  Kind kind = Kind::prior;
  Span span;
  Expression left;
  Expression right;
  std::optional<Expression> weight{};
};

inline constexpr std::size_t max_text_bytes = 2'000'000;

/// Throws InputError if the text is longer than that.
void check_length(const ModelText& model);

/// Throws InputError, made by `error_at`, for anything that is not the model language.
std::vector<Statement> parse(const ModelText& model);

/// A test on rows: one expression, in which comparisons chain and strings, `and`, `or` and `not`
/// may stand. Throws as `parse` does.
Expression parse_test(const ModelText& test);

/// "file:line:column", counting from 1.
std::string place(const ModelText& model, Span span);

/// "file:line:column: message", then the line with the span underlined.
InputError error_at(const ModelText& model, Span span, const std::string& message);

/// "; did you mean 'radius'?" for the nearest candidate, or "" if none is near.
std::string suggestion(const std::string& word, const std::vector<std::string>& candidates);

}  // namespace kilochain::syntax
