// Columns in memory.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/io/cell.hpp"
#include "host/io/cells.hpp"
#include "host/io/column_builder.hpp"
#include "kilochain/error.hpp"

namespace kilochain {
namespace io {

void Spellings::append(std::size_t first_row, const Spellings& more) {
  if (more.empty()) return;
  const std::size_t offset = characters_.size();
  ends_.resize(first_row, offset);
  for (const std::size_t end : more.ends_) ends_.push_back(offset + end);
  characters_ += more.characters_;
}

void Spellings::reserve_times(double factor) {
  ends_.reserve(static_cast<std::size_t>(factor * static_cast<double>(ends_.size())));
  characters_.reserve(static_cast<std::size_t>(factor * static_cast<double>(characters_.size())));
}

void Cells::classify() {
  if (spellings.empty()) return;
  std::size_t words = 0;
  std::size_t values = 0;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const bool is_spelled = !spellings[row].empty();
    if (std::isnan(numbers[row])) {
      words += is_spelled ? 1 : 0;
    } else {
      ++values;
      has_long_integers =
          has_long_integers || (is_spelled && std::abs(numbers[row]) >= inexact_integers);
    }
  }
  is_text = words > values;
}

std::pair<double, double> Cells::range() const {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const double number : numbers) {
    low = std::min(low, number);
    high = std::max(high, number);
  }
  return {low, high};
}

Cells Cells::gather(std::span<const std::size_t> rows) const {
  if (!is_loaded) return unloaded(rows.size());
  Cells some{std::vector<double>(rows.size()), {}, is_text, has_long_integers};
  std::ranges::transform(rows, some.numbers.begin(), [&](std::size_t row) {
    return row == no_row ? not_a_number : numbers[row];
  });
  for (std::size_t i = 0; !spellings.empty() && i < rows.size(); ++i) {
    some.spellings.append(i, spellings[rows[i]]);
  }
  some.paddings.resize(paddings.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < some.paddings.size(); ++i) some.paddings[i] = padding(rows[i]);
  return some;
}

Column Cells::into_column(std::string name, std::string unit) && {
  Column column;
  column.name_ = std::move(name);
  column.unit_ = std::move(unit);
  column.cells_ = std::make_shared<const Cells>(std::move(*this));
  return column;
}

Cells Cells::unloaded(std::size_t rows) {
  return {.numbers = {}, .spellings = {}, .is_loaded = false, .unloaded_rows = rows};
}

const Cells& Cells::loaded(const Column& column) {
  if (column.is_loaded()) return of(column);
  throw InputError(fmt::format(
      "column '{}' was not loaded; name it among the needed columns when the table is read",
      column.name()));
}

std::size_t label_index(const std::vector<Cells>& columns) {
  auto found = std::ranges::find_if(columns, &Cells::is_text);
  if (found == columns.end()) found = std::ranges::find_if(columns, &Cells::has_long_integers);
  return static_cast<std::size_t>(found - columns.begin());
}

void apply_masks(std::vector<Column>& columns) {
  for (std::size_t i = 1; i < columns.size(); ++i) {
    Column& data = columns[i - 1];
    if (columns[i].name() != data.name() + ".mask" || !columns[i].is_loaded()) continue;
    const std::span<const double> is_masked = columns[i].numbers();
    std::vector<std::size_t> rows(is_masked.size());
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] = is_masked[row] == 1 ? no_row : row;
    data = Cells::of(data).gather(rows).into_column(data.name(), data.unit());
  }
}

}  // namespace io

Column::Column(std::string name, std::vector<double> numbers) : name_(std::move(name)) {
  std::ranges::replace_if(numbers, [](double x) { return !std::isfinite(x); }, io::not_a_number);
  cells_ = std::make_shared<const io::Cells>(io::Cells{std::move(numbers), {}});
}

Column::Column(std::string name, const std::vector<std::string>& cells) : name_(std::move(name)) {
  io::ColumnBuilder builder;
  builder.reserve(cells.size());
  for (const std::string& cell : cells) builder.add(io::trim(cell));
  cells_ = std::make_shared<const io::Cells>(std::move(builder).finish({}));
}

const std::string& Column::name() const { return name_; }
const std::string& Column::unit() const { return unit_; }
bool Column::is_loaded() const { return cells_->is_loaded; }
std::span<const double> Column::numbers() const { return io::Cells::loaded(*this).numbers; }
bool Column::is_text() const { return cells_->is_text; }

bool Column::is_blank(std::size_t row) const {
  return std::isnan(numbers()[row]) && cells_->spellings[row].empty();
}

std::string Column::text(std::size_t row) const {
  const std::string_view spelled = cells_->spellings[row];
  const double value = numbers()[row];
  if (!spelled.empty() || std::isnan(value)) return std::string(spelled);
  if (value == 0) return "0";
  const bool is_integer = value == std::trunc(value) && std::abs(value) < 1e22;
  return is_integer ? fmt::format("{:.0f}", value) : fmt::format("{}", value);
}

std::string Column::why_not_a_number(std::size_t row) const {
  const std::string spelled = text(row);
  const io::Cell cell = io::read_cell(spelled);
  if (spelled == name_) return "this row repeats the header; delete it";
  if (cell.kind != io::Cell::Kind::ambiguous) {
    return fmt::format(
        "'{}' is not a number; correct it, or leave the cell empty to skip the row{}", spelled,
        row == 0 && !is_text() ? "; start a line of units with '#'" : "");
  }
  return fmt::format(
      "'{}' could mean {:.3f} or {:.0f}; write {}0 if the mark is decimal, or else save the column "
      "without thousands separators",
      spelled, cell.value, 1000 * cell.value, spelled);
}

}  // namespace kilochain
