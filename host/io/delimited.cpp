// Reads the rows of a delimited table.
#include "host/io/delimited.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kilochain/error.hpp"

namespace kilochain::io {
namespace {

bool is_all_blank(const Column& column) {
  for (std::size_t row = 0; row < column.numbers().size(); ++row) {
    if (!column.is_blank(row)) return false;
  }
  return true;
}

/// A spreadsheet's closing row of sums would pass for one more measurement.
void refuse_totals(const Table& table) {
  const std::size_t last = table.row_count() - 1;
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    const Column& column = table.columns()[i];
    const auto is_total = [&](std::size_t row) {
      const std::string label = lower_case(column.text(row));
      return label == "total" || label == "total:" || label == "totals" || label == "grand total" ||
             label == "sum";
    };
    if (last == 0 || !is_total(last)) continue;
    std::size_t first = 0;
    while (!is_total(first)) ++first;
    if (first != last) continue;  // an ordinary label
    throw InputError(
        fmt::format("{}: '{}' looks like a row of totals; delete it, or rename it if it is data",
                    table.place(last, i), column.text(last)));
  }
}

}  // namespace

DelimitedReader::DelimitedReader(std::string file, std::string_view text,
                                 const ReadOptions& options)
    : file_(std::move(file)), text_(text), layout_(find_layout(file_, text, options)) {
  std::size_t lines = 1;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    ++lines;
  const std::size_t most_rows = std::min(lines, text.size() / layout_.names.size() + 1);
  builders_.resize(layout_.names.size());
  for (ColumnBuilder& builder : builders_) builder.reserve(most_rows);
}

std::string DelimitedReader::column_name(std::size_t column) const {
  const std::string& name = layout_.names[column];
  return name.empty() ? fmt::format("c{}", column) : name;
}

void DelimitedReader::check(const Record& record) const {
  const std::size_t found = record.cells.size();
  const std::size_t wanted = builders_.size();
  if (!record.fault && found == wanted) return;
  std::string place = fmt::format("{}:{}: column {}", file_, record.start.line,
                                  (record.fault ? found : std::min(found, wanted)) + 1);
  if (found < wanted) place += fmt::format(" ('{}')", column_name(found));
  if (record.fault) throw InputError(place + ": " + record.fault);
  const char* fix = found > wanted ? "quote any cell that holds the delimiter"
                    : layout_.delimiter == runs_of_spaces ? "write nan for a missing value"
                                                          : "keep the delimiters of empty cells";
  throw InputError(fmt::format(
      "{}: this row has {} cell{}, but line {} has {}; {}, and start a title or note with '#'",
      place, found, found == 1 ? "" : "s", layout_.model_line, wanted, fix));
}

/// "#12,3.4" is a row that was commented out, or one whose label is "#12".
void DelimitedReader::note_comment(const Record& record) {
  if (row_like_comment_ != 0 || record.cells.size() != builders_.size()) return;
  const bool has_number = std::any_of(record.cells.begin() + 1, record.cells.end(),
                                      [](auto cell) { return read_cell(cell).is_numeric(); });
  if (has_number && !record.text.starts_with("# ")) row_like_comment_ = record.start.line;
}

void DelimitedReader::start_row(std::size_t line) {
  lines_.add_row(line);
  ++rows_;
}

void DelimitedReader::add_row(const Record& record) {
  check(record);
  for (const std::size_t line : empty_lines_) {
    start_row(line);
    builders_.front().add({});
  }
  empty_lines_.clear();
  start_row(record.start.line);
  for (std::size_t i = 0; i < builders_.size(); ++i) builders_[i].add(record.cells[i]);
}

std::vector<Column> DelimitedReader::finish_columns() {
  Convention convention{layout_.delimiter, {}};
  for (const ColumnBuilder& builder : builders_) convention.decimals.add(builder.decimals());
  std::vector<Column> columns;
  columns.reserve(builders_.size());
  for (ColumnBuilder& builder : builders_) {
    columns.push_back(
        std::move(builder).finish(convention).into_column(column_name(columns.size())));
  }
  while (columns.size() > 1 && layout_.names[columns.size() - 1].empty() &&
         is_all_blank(columns.back())) {
    columns.pop_back();
  }
  return columns;
}

Table DelimitedReader::read() && {
  RecordReader records(text_, layout_.delimiter, layout_.first_row);
  while (const Record* record = records.next()) {
    if (record->is_comment) {
      note_comment(*record);
    } else if (!record->is_empty()) {
      add_row(*record);
    } else if (builders_.size() == 1) {
      empty_lines_.push_back(record->start.line);
    }
  }
  Table table =
      Source{file_, std::move(lines_), layout_.named_by_comment}.into_table(finish_columns());
  if (row_like_comment_ != 0 && (rows_ == 0 || table.columns().front().is_text())) {
    throw InputError(fmt::format(
        "{}:{}: column 1: this line could be a comment or a row whose label starts with '#'; put a "
        "space after the '#' of a comment, or quote the label",
        file_, row_like_comment_));
  }
  if (rows_ == 0) {
    throw InputError(
        fmt::format("{}:{}: the table has a header but no rows", file_, layout_.model_line));
  }
  refuse_totals(table);
  return table;
}

}  // namespace kilochain::io
