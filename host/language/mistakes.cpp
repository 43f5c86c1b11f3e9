// Explains why the parser could not go on.
#include "host/language/mistakes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string_view>

namespace kilochain::syntax {
namespace {

struct Mistake {
  Span span;
  std::string message;
};
using Guess = std::optional<Mistake>;

/// A spelling from another language or from a word processor.
struct Habit {
  std::string_view spelling;
  std::string_view advice;
};

constexpr std::string_view quotes = "quote an awkward column name with backticks, as in `pl rade`";
constexpr std::string_view both = "for 'and', multiply the tests: (a < x) * (x < b)";
constexpr std::string_view either = "for 'or', take the larger test: max(x < a, x > b)";
constexpr std::string_view choice = "choose between values with where(test, a, b)";
constexpr std::string_view minus = "this is a typographic dash; write a plain '-'";
constexpr std::string_view tilde = "this only looks like a tilde; write a plain '~'";

// The first match wins, so a spelling comes before its prefixes.
constexpr Habit habits[] = {
    {"**", "write a power with '^', as in x^2"},
    {"//", "a comment starts with '#'"},
    {"/*", "a comment starts with '#'"},
    {":=", "define a value with '=', as in gap = b - a"},
    {"=<", "write '<='"},
    {"=>", "write '>='"},
    {"<>", "write '!='"},
    {"~=", "write '~' for a distribution, '=' for a definition or '!=' for a test"},
    {".*", "write '*'; vectors work element by element"},
    {"./", "write '/'; vectors work element by element"},
    {"−", minus},
    {"–", minus},
    {"—", minus},
    {"∼", tilde},
    {"˜", tilde},
    {"～", tilde},
    {"×", "write a product with '*'"},
    {"·", "write a product with '*'"},
    {"÷", "write a quotient with '/'"},
    {"²", "write a power with '^', as in x^2"},
    {"³", "write a power with '^', as in x^3"},
    {"≤", "write '<='"},
    {"≥", "write '>='"},
    {"≠", "write '!='"},
    {"\"", quotes},
    {"'", quotes},
    {"“", quotes},
    {"”", quotes},
    {"‘", quotes},
    {"’", quotes},
    {"``", "there is no name between these backticks"},
    {";", "write one statement a line, with no ';', and separate arguments with ','"},
    {"{", "there are no blocks or braces; group with ( ) and build a vector with [ ]"},
    {"\\", "to continue a statement on the next line, leave a bracket open"},
    {"&", both},
    {"and ", both},
    {"|", either},
    {"or ", either},
    {"?", choice},
    {"if ", choice},
    {"%", "there is no '%' operator, and a comment starts with '#'"},
    {":", "there are no ranges or slices; declare a vector as mu[2] and index it as mu[0]"},
};

constexpr std::string_view plain_quotes = "this is a typographic quote; write a plain one";
constexpr std::string_view never_closed = "this quote is never closed";
constexpr std::string_view blanks = "test for a blank with missing(x), or not missing(x)";
constexpr std::string_view lists = "write each case out, as in x == 1 or x == 2";
constexpr std::string_view ranges = "write a range as 1 <= x <= 4";

/// In a test on rows, these come first.
constexpr Habit test_habits[] = {
    {"&", "write 'and'"},
    {"|", "write 'or'"},
    {"!", "write 'not'"},
    {"~", "write 'not'"},
    {"=<", "write '<='"},
    {"=>", "write '>='"},
    {"=", "a test for equality is '=='"},
    {",", "join tests with 'and' or 'or', and write decimals with a point"},
    {"“", plain_quotes},
    {"”", plain_quotes},
    {"‘", plain_quotes},
    {"’", plain_quotes},
    {"is ", blanks},
    {"IS ", blanks},
    {"in ", lists},
    {"IN ", lists},
    {"between ", ranges},
    {"BETWEEN ", ranges}};

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }
bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool ends_line(const std::string& text, std::size_t at) {
  return at == text.size() || is_one_of(text[at], "\r\n");
}

/// The word, or else the one character, that starts at an offset.
Span token_at(const std::string& text, std::size_t begin) {
  if (ends_line(text, begin)) return {begin, begin};
  std::size_t end = begin + 1;
  while (is_word_character(text[begin]) && is_word_character(text[end])) ++end;
  while ((text[end] & 0xC0) == 0x80) ++end;
  return {begin, end};
}

std::string describe(const std::string& text, Span token) {
  if (token.begin == token.end) return "the end of the line";
  const std::string word = text.substr(token.begin, token.end - token.begin);
  const auto byte = static_cast<unsigned char>(word[0]);
  if (word.size() == 1 && !std::isprint(byte)) return fmt::format("the byte 0x{:02X}", byte);
  return "'" + word + "'";
}

bool is_ever_closed(const std::string& text, std::size_t opener) {
  int depth = 0;
  for (std::size_t i = opener; i < text.size(); ++i) {
    if (is_one_of(text[i], "([")) ++depth;
    if (is_one_of(text[i], ")]") && --depth == 0) return true;
    if (text[i] == '~') return false;  // the next statement has begun
    if (is_one_of(text[i], "#`")) {
      i = std::min(text.find_first_of(text[i] == '#' ? "\r\n" : "`\r\n", i + 1), text.size());
    }
  }
  return false;
}

/// The parser may have taken a habit's first character for an operator, so look one back as well.
Guess foreign_spelling(const std::string& text, const DeadEnd& stop) {
  for (const Habit& habit : habits) {
    const std::size_t size = habit.spelling.size();
    const std::size_t back = is_one_of(habit.spelling[0], "*/=<~.") && stop.offset > 0 ? 1 : 0;
    for (std::size_t at = stop.offset - back; at <= stop.offset; ++at) {
      if (text.compare(at, size, habit.spelling) != 0) continue;
      return Mistake{{at, at + size}, std::string(habit.advice)};
    }
  }
  return {};
}

Guess mistake_in_test(const std::string& text, const DeadEnd& stop) {
  if (!stop.in_test) return {};
  const Span token = token_at(text, stop.offset);
  for (const Habit& habit : test_habits) {
    if (text.compare(stop.offset, habit.spelling.size(), habit.spelling) != 0) continue;
    return Mistake{token, std::string(habit.advice)};
  }
  if (is_one_of(text[stop.offset], "\"'")) {
    return Mistake{token, std::string(stop.expected == Expected::value
                                          ? never_closed
                                          : "an operator such as '==' must come before this text")};
  }
  if (stop.offset < text.size() || stop.opener) return {};
  return Mistake{token, "the test ends where a value should follow"};
}

Guess open_backtick(const std::string& text, const DeadEnd& stop) {
  if (text[stop.offset] != '`') return {};
  const std::size_t end = std::min(text.find_first_of("`\r\n", stop.offset + 1), text.size());
  if (text[end] == '`') return {};
  return Mistake{{stop.offset, end}, "this backtick is never closed"};
}

Guess unbalanced_bracket(const std::string& text, const DeadEnd& stop) {
  const char found = text[stop.offset];
  const bool closes = is_one_of(found, ")]");
  if (!stop.opener) {
    if (!closes) return {};
    return Mistake{token_at(text, stop.offset), fmt::format("this '{}' closes nothing", found)};
  }
  const char opener = text[*stop.opener];
  const char closer = opener == '(' ? ')' : ']';
  const Span span = token_at(text, *stop.opener);
  if (closes && found != closer) {
    return Mistake{span, fmt::format("this '{}' needs a '{}' before the '{}' that follows", opener,
                                     closer, found)};
  }
  if (is_ever_closed(text, *stop.opener)) return {};
  return Mistake{span, fmt::format("this '{}' is never closed; add a '{}'", opener, closer)};
}

/// `x <- 1` and `x == 1` read as comparisons, so the parser only stops after them.
Guess foreign_statement(const std::string& text, const DeadEnd& stop) {
  if (stop.expected != Expected::relation) return {};
  for (const char* spelling : {"<-", "=="}) {
    const std::size_t at = text.find(spelling, stop.statement);
    if (at < stop.offset) {
      return Mistake{{at, at + 2}, fmt::format("define a value with '=', not '{}'", spelling)};
    }
  }
  const Span first = token_at(text, stop.statement);
  const std::string word = describe(text, first);
  if (is_one_of(text[first.begin], "+-")) {
    return Mistake{first, "to continue a statement on the next line, leave a bracket open"};
  }
  if (word == "'for'") {
    return Mistake{first, "there are no loops; 'observe' covers every row of the table"};
  }
  const std::string hint =
      suggestion(text.substr(first.begin, first.end - first.begin), {"observe"});
  if (hint.empty() && word != "'obs'") return {};
  return Mistake{first, word + " does not start a statement; did you mean 'observe'?"};
}

Guess misplaced_token(const std::string& text, const DeadEnd& stop) {
  const Span token = token_at(text, stop.offset);
  const char found = text[stop.offset];
  if (found == '=' && stop.expected == Expected::tilde) {
    return Mistake{token, "an observation takes '~', not '=', as in observe x ~ normal(mu, sigma)"};
  }
  if (found == '=' && stop.expected == Expected::closer) {
    return Mistake{token,
                   "arguments take no names: give them in order, as in normal(0, 1); "
                   "a test for equality is '=='"};
  }
  if (stop.expected == Expected::value) return {};
  if (is_one_of(found, "<>") || (is_one_of(found, "=!") && text[token.end] == '=')) {
    return Mistake{token, "comparisons do not chain; multiply them: (a < x) * (x < b)"};
  }
  if (found == '.') {
    return Mistake{token,
                   "stray '.'; functions take no prefix, and a column name that holds a "
                   "dot goes in backticks, as in `Sepal.Length`"};
  }
  if (found == ',' && stop.expected != Expected::relation) {
    return Mistake{token,
                   "a ',' cannot stand here; write decimals with a point and a vector "
                   "as [a, b]; an index is one value"};
  }
  return {};
}

std::string expectation(const std::string& text, const DeadEnd& stop) {
  const Span token = token_at(text, stop.offset);
  const std::string found = describe(text, token);
  const char first = text[stop.offset];
  const bool is_value = is_word_character(first) || is_one_of(first, "(`");
  const char* hint =
      is_value ? "; a product needs '*', and a name with spaces needs backticks" : "";
  switch (stop.expected) {
    case Expected::value:
      return "expected a number, a name or a bracket, but found " + found +
             (token.begin == token.end ? "; a statement continues only inside a bracket" : "");
    case Expected::relation:
      return "expected '~' or '=', but found " + found +
             "; a statement is 'name ~ prior', 'name = value' or 'observe column ~ distribution'";
    case Expected::tilde: return "expected '~' and a distribution, but found " + found + hint;
    case Expected::closer:
      return "expected ',', an operator or a closing bracket, but found " + found + hint;
    case Expected::line_end: break;
  }
  return "expected an operator or the end of the line, but found " + found + hint;
}

}  // namespace

InputError explain(const ModelText& model, const DeadEnd& stop) {
  for (const auto guess : {mistake_in_test, foreign_spelling, open_backtick, unbalanced_bracket,
                           foreign_statement, misplaced_token}) {
    if (const Guess mistake = guess(model.text, stop)) {
      return error_at(model, mistake->span, mistake->message);
    }
  }
  return error_at(model, token_at(model.text, stop.offset), expectation(model.text, stop));
}

}  // namespace kilochain::syntax
