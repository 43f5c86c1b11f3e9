// Tables in memory, and the way back from a row to its file.
#include "kilochain/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "host/io/cell.hpp"
#include "host/io/cells.hpp"
#include "host/io/source.hpp"
#include "kilochain/error.hpp"

namespace kilochain {
namespace {

/// The one column whose name equals `name` once both have passed through `key`.
template <class Key>
std::optional<std::size_t> unique_match(const Table& table, std::string_view name, Key key) {
  const std::vector<Column>& columns = table.columns();
  const auto wanted = key(name);
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (key(columns[i].name()) != wanted) continue;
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

namespace io {

void Lines::append(const Lines& more, std::size_t shift) {
  for (const Run& run : more.runs_) runs_.push_back({rows_ + run.row, run.line + shift});
  rows_ += more.rows_;
}

std::size_t Lines::operator[](std::size_t row) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, row, {}, &Run::row));
  return run.line + (row - run.row);
}

std::string Source::place(std::size_t row) const {
  return lines.rows() == 0 ? fmt::format("{}, row {}", name, row)
                           : fmt::format("{}:{}", name, lines[row]);
}

Table Source::into_table(std::vector<Column> columns) && {
  Table table(name, std::move(columns));
  table.parts_.front().source = std::make_shared<const Source>(std::move(*this));
  return table;
}

}  // namespace io

Table::Table(std::string name, std::vector<Column> columns) : name_(std::move(name)) {
  for (Column& column : columns) add(std::move(column));
}

void Table::add(Column column) {
  if (const std::size_t rows = io::Cells::of(column).size();
      !columns_.empty() && rows != row_count()) {
    throw InputError(fmt::format("{}: column '{}' has {} rows, but column '{}' has {}", name_,
                                 column.name(), rows, columns_[0].name(), row_count()));
  }
  // It does not belong to a table that was joined.
  if (parts_.size() > 1 && parts_.back().source) parts_.push_back({nullptr, columns_.size(), {}});
  columns_.push_back(std::move(column));
}

const std::string& Table::name() const { return name_; }
const std::vector<Column>& Table::columns() const { return columns_; }
std::span<const Cut> Table::cuts() const { return cuts_; }
const Preparation& Table::preparation() const { return preparation_; }
bool Table::is_subset() const { return !parts_.front().rows.empty(); }

std::size_t Table::row_count() const {
  return columns_.empty() ? 0 : io::Cells::of(columns_[0]).size();
}

std::size_t Table::original_row(std::size_t row) const {
  return is_subset() ? parts_.front().rows[row] : row;
}

std::optional<std::size_t> Table::find_column(std::string_view name) const {
  const auto exact = [](std::string_view text) { return text; };
  const auto loose = [](std::string_view text) { return io::lower_case(io::trim(text)); };
  if (const auto found = unique_match(*this, name, exact)) return found;
  if (const auto found = unique_match(*this, name, loose)) return found;
  const auto& source = parts_.front().source;
  for (std::size_t i = 0; source && source->numbered_names && i < columns_.size(); ++i) {
    if (name == fmt::format("c{}", i)) return i;
  }
  return {};
}

const Column* Table::label_column() const {
  auto found = std::ranges::find_if(columns_, &Column::is_text);
  if (found == columns_.end()) {
    found = std::ranges::find_if(
        columns_, [](const Column& column) { return io::Cells::of(column).has_long_integers; });
  }
  return found == columns_.end() ? nullptr : &*found;
}

std::string Table::place(std::size_t row) const {
  const auto& source = parts_.front().source;
  return source ? source->place(original_row(row)) : io::Source{name_}.place(original_row(row));
}

std::string Table::place(std::size_t row, std::size_t column) const {
  const Part& part = *std::prev(std::ranges::upper_bound(parts_, column, {}, &Part::first_column));
  const bool is_joined = part.first_column > 0 && part.source && part.rows[row] != io::no_row;
  return fmt::format("{}: column {} ('{}')",
                     is_joined ? part.source->place(part.rows[row]) : place(row),
                     column - (is_joined ? part.first_column : 0) + 1, columns_[column].name());
}

Table Table::subset(std::span<const std::size_t> rows) const {
  if (std::ranges::any_of(rows, [count = row_count()](std::size_t row) { return row >= count; })) {
    throw std::out_of_range(name_ + ": the subset names a row beyond the table's end");
  }
  Table some(name_, {});
  some.columns_.reserve(columns_.size());
  for (const Column& column : columns_) {
    some.columns_.push_back(
        io::Cells::of(column).gather(rows).into_column(column.name(), column.unit()));
  }
  some.parts_.clear();
  for (const Part& part : parts_) {
    Part& copy =
        some.parts_.emplace_back(Part{part.source, part.first_column, {rows.begin(), rows.end()}});
    if (part.rows.empty()) continue;
    for (std::size_t& row : copy.rows) row = part.rows[row];
  }
  some.cuts_ = cuts_;
  some.preparation_ = preparation_;
  return some;
}

}  // namespace kilochain
