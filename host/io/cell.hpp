// What one cell's text can mean, before its neighbours are consulted.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kilochain::io {

enum class Mark : std::uint8_t { none, point, comma };

constexpr Mark other(Mark mark) { return mark == Mark::point ? Mark::comma : Mark::point; }

struct Cell {
  enum class Kind : std::uint8_t {
    blank,
    text,
    truth,  ///< True or False: a label, whose `value` is 1 or 0
    number,
    ambiguous,  ///< 1,234 or 1.234: `value` takes the mark as decimal, but it may group thousands
  };
  double value = 0;
  Kind kind = Kind::text;
  Mark decimal = Mark::none;
  Mark thousands = Mark::none;

  bool is_numeric() const { return kind == Kind::number || kind == Kind::ambiguous; }
};

/// `text` must be trimmed. `likely` is the decimal mark to try first; it changes only the speed.
Cell read_cell(std::string_view text, Mark likely = Mark::point);

std::string_view trim_slowly(std::string_view text);

/// Drops spaces, no-break spaces, tabs and line ends from both ends.
inline std::string_view trim(std::string_view text) {
  const auto is_visible = [](char c) { return static_cast<signed char>(c) > ' '; };
  const bool is_trim = text.empty() || (is_visible(text.front()) && is_visible(text.back()));
  return is_trim ? text : trim_slowly(text);
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The double nearest the float's shortest decimal, so that 0.1 is the same as in a CSV file.
double as_printed(float value);

/// Of ASCII letters only.
std::string lower_case(std::string_view text);

}  // namespace kilochain::io
