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

/// Drops spaces, no-break spaces, tabs and line ends from both ends.
inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  const auto is_visible = [](unsigned char c) { return c > ' ' && c < 0x80; };
  while (!text.empty() && !(is_visible(text.front()) && is_visible(text.back()))) {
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

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Of ASCII letters only.
std::string lower_case(std::string_view text);

}  // namespace kilochain::io
