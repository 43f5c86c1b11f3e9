// Turns cells into a Column, and settles what 1,234 means in it.
#include "host/io/column_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/io/memory.hpp"

namespace kilochain::io {
namespace {

/// The digits of an integer, however it is signed, padded or grouped; empty if it is not one.
[[gnu::noinline]] std::string exact_integer(std::string_view text, const Cell& cell) {
  if (text.find_first_of("eEdD") != std::string_view::npos) return {};
  if (cell.decimal != Mark::none) {
    const std::size_t mark = text.find(cell.decimal == Mark::point ? '.' : ',');
    if (text.find_first_not_of('0', mark + 1) != std::string_view::npos) return {};
    text = text.substr(0, mark);
  }
  std::string digits = cell.value < 0 ? "-" : "";
  text.remove_prefix(text.find_first_of("123456789"));
  std::copy_if(text.begin(), text.end(), std::back_inserter(digits), is_digit);
  return digits;
}

/// 0 for a number in its plain form. Programs write 7 as 7.0, so that is plain too.
std::uint8_t padding_of(std::string_view text, const Cell& cell) {
  if (text.size() < 2) return 0;
  const bool leads = text[0] == '0' && is_digit(text[1]);
  const auto is_exponent = [](char c) { return c == 'e' || c == 'E'; };
  const bool is_padded = cell.decimal == Mark::none
                             ? std::ranges::any_of(text, is_exponent)
                             : text.back() == '0' && cell.value != std::trunc(cell.value);
  if (!leads && !is_padded) return 0;
  return static_cast<std::uint8_t>(2 * std::min<std::size_t>(text.size(), 127) + (leads ? 1 : 0));
}

}  // namespace

void ColumnBuilder::add(std::string_view text) {
  const Cell cell = read_cell(text, last_decimal_);
  if (cell.decimal != Mark::none) last_decimal_ = cell.decimal;
  const std::size_t row = cells_.numbers.size();
  cells_.numbers.push_back(cell.is_numeric() || cell.kind == Cell::Kind::truth ? cell.value
                                                                               : not_a_number);
  if (const std::uint8_t padding = cell.is_numeric() ? padding_of(text, cell) : 0) {
    cells_.paddings.resize(row);
    cells_.paddings.push_back(padding);
  }
  switch (cell.kind) {
    case Cell::Kind::blank: break;
    case Cell::Kind::text:
    case Cell::Kind::truth: cells_.spellings.append(row, text); break;
    case Cell::Kind::ambiguous:
      if (row > ambiguous_.size()) ambiguous_.resize(row);
      ambiguous_.push_back(cell.decimal);
      doubtful_.add(cell.decimal);
      break;
    case Cell::Kind::number:
      decimals_.add(cell.decimal);
      thousands_.add(cell.thousands);
      if (std::abs(cell.value) >= inexact_integers) {
        cells_.spellings.append(row, exact_integer(text, cell));
      }
  }
}

void ColumnBuilder::reserve_times(double factor) {
  reserve(static_cast<std::size_t>(factor * static_cast<double>(cells_.size())));
  cells_.spellings.reserve_times(factor);
}

void ColumnBuilder::append(const ColumnBuilder& next) {
  cells_.spellings.append(cells_.size(), next.cells_.spellings);
  const auto append_marks = [&](auto& own, const auto& more) {
    if (more.empty()) return;
    own.resize(cells_.size());
    own.insert(own.end(), more.begin(), more.end());
  };
  append_marks(ambiguous_, next.ambiguous_);
  append_marks(cells_.paddings, next.cells_.paddings);
  cells_.numbers.insert(cells_.numbers.end(), next.cells_.numbers.begin(),
                        next.cells_.numbers.end());
  decimals_.add(next.decimals_);
  thousands_.add(next.thousands_);
  doubtful_.add(next.doubtful_);
}

// A mark groups thousands only where the same column proves it, since that reading is the rarer
// one, and wrong by a factor of 1000.
ColumnBuilder::Reading ColumnBuilder::reading_of(Mark mark, const Convention& table) const {
  if (thousands_.has(mark)) return decimals_.has(mark) ? Reading::unknown : Reading::thousands;
  if (decimals_.has(mark)) return Reading::decimal;
  if (decimals_.has(other(mark))) return Reading::unknown;
  if (table.delimiter == ',') return mark == Mark::point ? Reading::decimal : Reading::unknown;
  if (table.decimals.has_only(mark)) return Reading::decimal;
  const bool suggests_commas = table.delimiter == ';' || table.decimals.has(Mark::comma);
  return mark == Mark::point && !suggests_commas ? Reading::decimal : Reading::unknown;
}

void ColumnBuilder::scale_to_thousands(Mark mark) {
  for (std::size_t row = 0; row < ambiguous_.size(); ++row) {
    if (ambiguous_[row] != mark) continue;
    cells_.numbers[row] = std::round(1000 * cells_.numbers[row]);
    if (row < cells_.paddings.size()) cells_.paddings[row] = 0;
  }
}

void ColumnBuilder::turn_to_text(Mark mark) {
  Spellings merged;
  for (std::size_t row = 0; row < cells_.numbers.size(); ++row) {
    if (row < ambiguous_.size() && ambiguous_[row] == mark) {
      std::string text = fmt::format("{:.3f}", std::exchange(cells_.numbers[row], not_a_number));
      if (mark == Mark::comma) text[text.size() - 4] = ',';
      merged.append(row, text);
    } else {
      merged.append(row, cells_.spellings[row]);
    }
  }
  cells_.spellings = std::move(merged);
}

Cells ColumnBuilder::finish(const Convention& table) && {
  cells_.classify();
  for (const Mark mark : {Mark::point, Mark::comma}) {
    if (!doubtful_.has(mark)) continue;
    const Reading reading = reading_of(mark, table);
    if (reading == Reading::thousands) scale_to_thousands(mark);
    if (reading == Reading::unknown) turn_to_text(mark);
  }
  return std::move(cells_);
}

void require_room_for(double cells, const std::string& file) {
  require_memory(sizeof(double) * cells, file + ": the columns in use",
                 "use fewer, or split the file");
}

}  // namespace kilochain::io
