// The cells of a CSV file, keeping the user's text from being run as a formula.
#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>

namespace kilochain::csv {

/// The shortest text that reads back as the same value.
template <class Number>
void append_number(std::string& text, Number value) {
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  text.append(digits.data(), end - digits.data());
}

inline bool looks_like_formula(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(cell[first]) != std::string_view::npos;
}

/// Quotes as in RFC 4180. Spreadsheets run even a quoted formula, unless an apostrophe leads it.
inline void append_text(std::string& text, std::string_view cell) {
  if (cell.empty()) return;
  text += looks_like_formula(cell) ? "\"'" : "\"";
  for (const char letter : cell) {
    if (letter == '"') text += '"';
    text += letter;
  }
  text += '"';
}

/// Quotes only where it must.
inline void append_name(std::string& text, std::string_view cell) {
  if (looks_like_formula(cell) || cell.find_first_of(",;\"\t\r\n") != std::string_view::npos) {
    append_text(text, cell);
  } else {
    text += cell;
  }
}

/// The same, but a number stays one, even if it is negative.
inline void append_label(std::string& text, std::string_view cell) {
  double value = 0;
  const bool is_number = cell.find_first_not_of("0123456789.e+-") == std::string_view::npos &&
                         std::from_chars(cell.begin(), cell.end(), value).ptr == cell.end();
  if (is_number) {
    text += cell;
  } else {
    append_name(text, cell);
  }
}

}  // namespace kilochain::csv
