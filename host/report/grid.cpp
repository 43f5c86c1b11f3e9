// Measures and pads the cells of a grid.
#include "host/report/grid.hpp"

#include <algorithm>
#include <cstddef>

namespace kilochain {
namespace {

/// Counts UTF-8 characters, as the bytes that do not continue one.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

std::vector<std::size_t> column_widths(const Grid& grid) {
  std::vector<std::size_t> widths;
  for (const auto& line : grid) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], width_of(line[i]));
  }
  return widths;
}

}  // namespace

std::string lay_out(const Grid& grid, std::string_view alignments) {
  const std::vector<std::size_t> widths = column_widths(grid);
  std::string text;
  for (const auto& line : grid) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::size_t padding = widths[i] - width_of(line[i]);
      const std::size_t before = i < alignments.size() && alignments[i] == '<' ? 0 : padding;
      text.append(before, ' ').append(printable(line[i])).append(padding - before + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(
      safe, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, '?');
  return safe;
}

}  // namespace kilochain
