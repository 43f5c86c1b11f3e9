#include "host/io/archive_layouts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/io/cell.hpp"
#include "kilochain/error.hpp"

namespace kilochain::io {
namespace {

struct Line {
  std::string_view text;  ///< without its end, or spaces before that
  Position start;
  Position next;

  Line() = default;
  Line(std::string_view all, Position from) : start(from) {
    const std::size_t end = std::min(all.find('\n', from.offset), all.size());
    text = all.substr(std::min(from.offset, end), end - std::min(from.offset, end));
    text = text.substr(0, text.find_last_not_of(" \r") + 1);
    next = {end + 1, from.line + 1};
  }
};

/// Older files pad a header's cells with dashes.
std::vector<std::string> between_bars(std::string_view line, const std::vector<std::size_t>& bars,
                                      bool may_be_padded) {
  std::vector<std::string> cells;
  for (std::size_t i = 0; i + 1 < bars.size(); ++i) {
    std::string_view cell = line.substr(bars[i] + 1, bars[i + 1] - bars[i] - 1);
    while (may_be_padded && cell.starts_with('-')) cell.remove_prefix(1);
    while (may_be_padded && cell.ends_with('-')) cell.remove_suffix(1);
    cells.emplace_back(trim(cell));
  }
  return cells;
}

std::vector<std::size_t> bars_in(std::string_view line) {
  std::vector<std::size_t> bars;
  for (auto at = line.find('|'); at != std::string_view::npos; at = line.find('|', at + 1)) {
    bars.push_back(at);
  }
  return bars;
}

}  // namespace

Layout ecsv_layout(const std::string& file, std::string_view text) {
  char delimiter = runs_of_spaces;
  for (Line line(text, {}); line.start.offset < text.size(); line = Line(text, line.next)) {
    if (line.text.starts_with("# delimiter:") && line.text.find(',') != std::string_view::npos) {
      delimiter = ',';
    }
    if (line.text.empty() || line.text.starts_with('#')) continue;
    return {.delimiter = delimiter,
            .names = cells_at(line.text, delimiter),
            .first_row = line.next,
            .model_line = line.start.line,
            .is_declared = true};
  }
  throw InputError(file + ": this ECSV table ends before its line of column names");
}

Layout ipac_layout(const std::string& file, std::string_view text) {
  Line line(text, {});
  while (line.start.offset < text.size() && (line.text.empty() || line.text.starts_with('\\'))) {
    line = Line(text, line.next);
  }
  Layout layout{.delimiter = fixed_width, .model_line = line.start.line, .is_declared = true};
  layout.bars = bars_in(line.text);
  const auto fault = [&](const char* cause) {
    return InputError(fmt::format("{}:{}: {}", file, line.start.line, cause));
  };
  if (!line.text.starts_with('|') || !line.text.ends_with('|') || layout.bars.size() < 2) {
    throw fault("an IPAC table's names must stand between bars, as in |ra |dec |");
  }
  for (int count = 0; line.text.starts_with('|'); line = Line(text, line.next), ++count) {
    if (count == 4 || bars_in(line.text) != layout.bars) {
      throw fault(
          "an IPAC table has up to four lines of bars, one above another; convert a "
          "Markdown table to CSV");
    }
    if (count == 0) layout.names = between_bars(line.text, layout.bars, true);
    if (count == 2) layout.units = between_bars(line.text, layout.bars, true);
    if (count == 3) layout.nulls = between_bars(line.text, layout.bars, false);
  }
  layout.first_row = line.start;
  return layout;
}

std::vector<VizierTable> vizier_tables(std::string_view text) {
  std::vector<VizierTable> tables;
  std::string_view title;
  Line names;
  Line units;
  std::size_t since_comment = 0;
  for (Line line(text, {}); line.start.offset < text.size(); line = Line(text, line.next)) {
    if (line.text.starts_with("#Name:")) title = trim(line.text.substr(6));
    if (line.text.starts_with('#')) since_comment = 0;
    if (line.text.starts_with('#') || (line.text.empty() && since_comment == 0)) continue;
    if (++since_comment == 1) names = line;
    if (since_comment == 2) units = line;
    if (since_comment == 3 && line.text.starts_with('-') &&
        line.text.find_first_not_of("-;|\t") == std::string_view::npos) {
      const std::size_t gap = line.text.find_first_not_of('-');
      const char delimiter = gap == std::string_view::npos ? one_column : line.text[gap];
      if (!tables.empty()) tables.back().end = names.start.offset;
      tables.push_back({std::string(title),
                        {.delimiter = delimiter,
                         .names = cells_at(names.text, delimiter),
                         .first_row = line.next,
                         .model_line = names.start.line,
                         .is_declared = true,
                         .units = cells_at(units.text, delimiter)},
                        text.size()});
    }
  }
  return tables;
}

}  // namespace kilochain::io
