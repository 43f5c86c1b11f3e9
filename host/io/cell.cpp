// What one cell's text can mean, before its neighbours are consulted.
#include "host/io/cell.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace kilochain::io {
namespace {

using namespace std::string_view_literals;

constexpr Cell blank_cell{.kind = Cell::Kind::blank};
constexpr Cell text_cell{.kind = Cell::Kind::text};
constexpr std::string_view true_minus = "\u2212";
constexpr std::string_view en_dash = "\u2013";  ///< the minus of many journals' tables

/// The shape of 1.234 and -123,456, but not of 0.123 or 1234.567.
bool could_group_thousands(std::string_view text, char mark) {
  if (text.size() < 5 || text[text.size() - 4] != mark) return false;
  if (text.front() == '-') text.remove_prefix(1);
  if (text.size() < 5 || text.size() > 7 || text.front() == '0') return false;
  return is_digit(text[text.size() - 2]) && is_digit(text[text.size() - 3]);
}

/// A number as a program prints it, with the given decimal mark; or nan or inf.
template <Mark Decimal>
Cell read_plain(std::string_view text) {
  constexpr char mark = Decimal == Mark::point ? '.' : ',';
  constexpr fast_float::parse_options options(fast_float::chars_format::general, mark);
  const char* begin = text.data();
  const char* end = begin + text.size();
  double value = 0;
  if (fast_float::from_chars_advanced(begin, end, value, options).ptr != end) return text_cell;
  // An overflow, such as the identifier 12e4567, ends in a digit.
  if (!std::isfinite(value)) return is_digit(text.back()) ? text_cell : blank_cell;
  if (could_group_thousands(text, mark)) return {value, Cell::Kind::ambiguous, Decimal};
  const bool has_mark = std::any_of(begin, end, [](char c) { return c == mark; });
  return {value, Cell::Kind::number, has_mark ? Decimal : Mark::none};
}

/// The separator after the first one to three digits, if there is one.
std::string_view first_separator(std::string_view text) {
  const std::size_t lead = text.find_first_not_of("0123456789");
  if (lead == 0 || lead > 3 || text.front() == '0') return {};
  for (const std::string_view separator :
       {",", ".", " ", "'", "\u2019", "\u00A0", "\u2009", "\u202F"}) {
    if (text.substr(lead).starts_with(separator)) return text.substr(lead, separator.size());
  }
  return {};
}

/// 1,234.5 or 1.234.567 or 1 234,5, without a sign.
Cell read_grouped(std::string_view text) {
  const std::string_view separator = first_separator(text);
  if (separator.empty()) return text_cell;
  std::string digits(text.substr(0, text.find(separator)));
  text.remove_prefix(digits.size());
  while (text.starts_with(separator)) {
    text.remove_prefix(separator.size());
    if (std::find_if_not(text.begin(), text.end(), is_digit) - text.begin() != 3) return text_cell;
    digits += text.substr(0, 3);
    text.remove_prefix(3);
  }
  digits += text;
  Cell cell =
      text.starts_with(',') ? read_plain<Mark::comma>(digits) : read_plain<Mark::point>(digits);
  if (separator == ",") cell.thousands = Mark::comma;
  if (separator == ".") cell.thousands = Mark::point;
  return cell;
}

/// Fortran's 1.5D+03, or an exponent with a typographic minus. Without its point, 1d3 is a name.
Cell read_odd_exponent(std::string_view text) {
  std::string plain(text);
  if (const std::size_t at = plain.find(true_minus); at != std::string::npos) {
    plain.replace(at, true_minus.size(), "-");
  }
  if (const std::size_t at = plain.find_first_of("dD", plain.find('.')); at != std::string::npos) {
    plain[at] = 'e';
  }
  if (plain == text) return text_cell;
  const Cell cell = read_plain<Mark::point>(plain);
  const Cell either = cell.kind == Cell::Kind::text ? read_plain<Mark::comma>(plain) : cell;
  return either.kind == Cell::Kind::number && either.value >= 0 ? either : text_cell;
}

/// Numbers as people and spreadsheets write them.
[[gnu::noinline]] Cell read_formatted(std::string_view text) {
  double sign = 1;
  for (const std::string_view prefix : {"+"sv, "-"sv, true_minus, en_dash}) {
    if (!text.starts_with(prefix)) continue;
    sign = prefix == "+" ? 1 : -1;
    text.remove_prefix(prefix.size());
    break;
  }
  if (text.empty() || text.front() == '-') return text_cell;
  Cell cell = read_plain<Mark::point>(text);
  if (cell.kind == Cell::Kind::text) cell = read_plain<Mark::comma>(text);
  if (cell.kind == Cell::Kind::text) cell = read_grouped(text);
  if (cell.kind == Cell::Kind::text) cell = read_odd_exponent(text);
  cell.value *= sign;
  return cell;
}

/// "Na" and "None" are left out: they are real labels.
bool is_blank_word(std::string_view text) {
  constexpr std::string_view words[] = {"NA", "N/A", "n/a", "#N/A", "<NA>", "null", "Null", "NULL"};
  return std::find(std::begin(words), std::end(words), text) != std::end(words);
}

}  // namespace

Cell read_cell(std::string_view text, Mark likely) {
  if (text.empty()) return blank_cell;
  const Cell cell =
      likely == Mark::comma ? read_plain<Mark::comma>(text) : read_plain<Mark::point>(text);
  if (cell.kind != Cell::Kind::text) return cell;
  const char first = text.front();
  if (is_digit(first) || first == '-' || first == '+' || first == ',' || first == '.' ||
      text.starts_with(true_minus) || text.starts_with(en_dash)) {
    return read_formatted(text);
  }
  if (text == "True" || text == "true" || text == "TRUE") return {1, Cell::Kind::truth};
  if (text == "False" || text == "false" || text == "FALSE") return {0, Cell::Kind::truth};
  return is_blank_word(text) ? blank_cell : text_cell;
}

[[gnu::noinline]] std::string_view trim_slowly(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty()) {
    if (is_space(text.front())) {
      text.remove_prefix(1);
    } else if (is_space(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with("\u00A0")) {
      text.remove_prefix(2);
    } else if (text.ends_with("\u00A0")) {
      text.remove_suffix(2);
    } else {
      break;
    }
  }
  return text;
}

double as_printed(float value) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  double wide = 0;
  std::from_chars(text.data(), end, wide);
  return wide;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

}  // namespace kilochain::io
