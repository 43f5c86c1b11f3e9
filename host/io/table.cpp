// Columns and tables in memory.
#include "kilochain/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "host/io/cell.hpp"
#include "host/io/column_builder.hpp"
#include "kilochain/error.hpp"

namespace kilochain {
namespace {

Column column_from_cells(std::string name, const std::vector<std::string>& cells) {
  io::ColumnBuilder builder(std::move(name), cells.size());
  for (const std::string& cell : cells) builder.add(io::trim(cell));
  return std::move(builder).finish({});
}

/// The one column whose name equals `name` once both have passed through `key`.
template <class Key>
std::optional<std::size_t> unique_match(const Table& table, std::string_view name, Key key) {
  const std::vector<Column>& columns = table.columns();
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (key(columns[i].name()) != key(name)) continue;
    if (found) {
      throw InputError(fmt::format(
          "{}: '{}' could be column {} ('{}') or column {} ('{}'); rename one of them",
          table.name(), name, *found + 1, columns[*found].name(), i + 1, columns[i].name()));
    }
    found = i;
  }
  return found;
}

}  // namespace

void Column::Spellings::append(std::size_t row, std::string_view text) {
  if (text.empty()) return;
  characters += text;
  rows.push_back(row);
  ends.push_back(characters.size());
}

std::string_view Column::Spellings::operator[](std::size_t index) const {
  const std::size_t begin = index == 0 ? 0 : ends[index - 1];
  return std::string_view(characters).substr(begin, ends[index] - begin);
}

Column::Column(std::string name, std::vector<double> numbers)
    : name_(std::move(name)), numbers_(std::move(numbers)) {
  std::replace_if(
      numbers_.begin(), numbers_.end(), [](double x) { return !std::isfinite(x); },
      std::numeric_limits<double>::quiet_NaN());
}

Column::Column(std::string name, const std::vector<std::string>& cells)
    : Column(column_from_cells(std::move(name), cells)) {}

const std::string& Column::name() const { return name_; }
std::span<const double> Column::numbers() const { return numbers_; }
bool Column::is_text() const { return is_text_; }

std::string_view Column::spelling(std::size_t row) const {
  const std::vector<std::size_t>& rows = spellings_.rows;
  if (rows.size() == numbers_.size()) return spellings_[row];
  const auto found = std::lower_bound(rows.begin(), rows.end(), row);
  if (found == rows.end() || *found != row) return {};
  return spellings_[static_cast<std::size_t>(found - rows.begin())];
}

bool Column::is_blank(std::size_t row) const {
  return std::isnan(numbers_[row]) && spelling(row).empty();
}

std::string Column::text(std::size_t row) const {
  const std::string_view spelled = spelling(row);
  const double value = numbers_[row];
  if (!spelled.empty() || std::isnan(value)) return std::string(spelled);
  if (value == 0) return "0";
  const bool is_integer = value == std::trunc(value) && std::abs(value) < 1e22;
  return is_integer ? fmt::format("{:.0f}", value) : fmt::format("{}", value);
}

std::string Column::why_not_a_number(std::size_t row) const {
  const std::string spelled = text(row);
  const io::Cell cell = io::read_cell(spelled);
  if (cell.kind != io::Cell::Kind::ambiguous) {
    return fmt::format("'{}' is not a number; correct it, or leave the cell empty to skip the row",
                       spelled);
  }
  return fmt::format(
      "'{}' could mean {:.3f} or {:.0f}; write {}0 if the mark is decimal, or else save the column "
      "without thousands separators",
      spelled, cell.value, 1000 * cell.value, spelled);
}

Table::Table(std::string name, std::vector<Column> columns) : name_(std::move(name)) {
  for (Column& column : columns) add(std::move(column));
}

void Table::add(Column column) {
  if (!columns_.empty() && column.numbers().size() != row_count()) {
    throw InputError(fmt::format("{}: column '{}' has {} rows, but column '{}' has {}", name_,
                                 column.name(), column.numbers().size(), columns_[0].name(),
                                 row_count()));
  }
  columns_.push_back(std::move(column));
}

const std::string& Table::name() const { return name_; }
const std::vector<Column>& Table::columns() const { return columns_; }
std::size_t Table::row_count() const { return columns_.empty() ? 0 : columns_[0].numbers().size(); }

std::optional<std::size_t> Table::find_column(std::string_view name) const {
  const auto exact = [](std::string_view text) { return text; };
  const auto loose = [](std::string_view text) { return io::lower_case(io::trim(text)); };
  if (const auto found = unique_match(*this, name, exact)) return found;
  if (const auto found = unique_match(*this, name, loose)) return found;
  for (std::size_t i = 0; numbered_names_ && i < columns_.size(); ++i) {
    if (name == fmt::format("c{}", i)) return i;
  }
  return {};
}

std::string Table::place(std::size_t row) const {
  if (lines_.empty()) return fmt::format("{}, row {}", name_, row);
  const auto next = std::partition_point(lines_.begin(), lines_.end(),
                                         [row](const LineRun& run) { return run.row <= row; });
  const LineRun& run = *std::prev(next);
  return fmt::format("{}:{}", name_, run.line + (row - run.row));
}

std::string Table::place(std::size_t row, std::size_t column) const {
  return fmt::format("{}: column {} ('{}')", place(row), column + 1, columns_[column].name());
}

}  // namespace kilochain
