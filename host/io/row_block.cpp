#include "host/io/row_block.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "kilochain/error.hpp"

namespace kilochain::io {

RowBlock::RowBlock(const RowFormat& format) : columns(format.loaded.size()), format_(&format) {}

[[gnu::noinline]] void RowBlock::refuse(const Record& record) const {
  const Layout& layout = format_->layout;
  const std::size_t found = record.cells.size();
  const std::size_t wanted = layout.names.size();
  std::string place = fmt::format("{}:{}: column {}", format_->file, record.start.line,
                                  (record.fault ? found : std::min(found, wanted)) + 1);
  if (found < wanted) place += fmt::format(" ('{}')", layout.name(found));
  if (record.fault) throw InputError(place + ": " + record.fault);
  const char* fix = found > wanted                       ? "quote any cell that holds the delimiter"
                    : layout.delimiter == runs_of_spaces ? "write nan for a missing value"
                                                         : "keep the delimiters of empty cells";
  throw InputError(fmt::format(
      "{}: this row has {} cell{}, but line {} has {}; {}, and start a title or note with '#'",
      place, found, found == 1 ? "" : "s", layout.model_line, wanted, fix));
}

/// "#12,3.4" is a row that was commented out, or one whose label is "#12".
[[gnu::noinline]] void RowBlock::note_comment(const Record& record) {
  if (row_like_comment != 0 || record.cells.size() != format_->layout.names.size()) return;
  const bool has_number = std::any_of(record.cells.begin() + 1, record.cells.end(),
                                      [](auto cell) { return read_cell(cell).is_numeric(); });
  if (has_number && !record.text.starts_with("# ")) row_like_comment = record.start.line;
}

[[gnu::noinline]] void RowBlock::add_blank_rows() {
  for (const std::size_t line : empty_lines_) {
    lines.add_row(line);
    for (ColumnBuilder& column : columns) column.add({});
  }
  empty_lines_.clear();
}

void RowBlock::add_row(const Record& record) {
  const Layout& layout = format_->layout;
  if (record.fault || record.cells.size() != layout.names.size()) refuse(record);
  if (!empty_lines_.empty()) add_blank_rows();
  lines.add_row(record.start.line);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t index = format_->loaded[i];
    const std::string_view cell = record.cells[index];
    columns[i].add(!layout.nulls.empty() && cell == layout.nulls[index] ? "" : cell);
  }
}

// Calls for each cell would take as long as the reading itself.
[[gnu::flatten]] Position RowBlock::read(std::string_view text, std::size_t first_line,
                                         bool more_follows, std::size_t most_rows) {
  const Layout& layout = format_->layout;
  RecordReader records(text, layout.delimiter, {0, first_line}, layout.bars);
  std::optional<Position> last;
  Position stop = records.position();
  while (const Record* record = lines.rows() < most_rows ? records.next() : nullptr) {
    if (record->runs_to_end && more_follows) break;
    stop = records.position();
    if (record->is_comment) {
      note_comment(*record);
    } else if (!record->is_empty() || (layout.is_declared && !record->text.empty())) {
      add_row(*record);
      last = record->start;
    } else if (layout.names.size() == 1) {
      empty_lines_.push_back(record->start.line);
    }
  }
  if (last) last_row = cells_at(text, layout.delimiter, *last, layout.bars);
  return {std::min(stop.offset, text.size()), stop.line};
}

void RowBlock::append(const RowBlock& next, std::size_t shift) {
  if (next.lines.rows() > 0) {
    add_blank_rows();
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].append(next.columns[i]);
    lines.append(next.lines, shift);
    last_row = next.last_row;
  }
  for (const std::size_t line : next.empty_lines_) empty_lines_.push_back(line + shift);
  if (row_like_comment == 0 && next.row_like_comment != 0) {
    row_like_comment = next.row_like_comment + shift;
  }
}

}  // namespace kilochain::io
