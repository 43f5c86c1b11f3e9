// Turns cells into a Column, and settles what 1,234 means in it.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/cell.hpp"
#include "host/io/cells.hpp"

namespace kilochain::io {

class MarkSet {
 public:
  void add(Mark mark) { bits_ |= bit(mark); }
  void add(MarkSet marks) { bits_ |= marks.bits_; }
  bool has(Mark mark) const { return (bits_ & bit(mark)) != 0; }
  bool has_only(Mark mark) const { return has(mark) && !has(other(mark)); }

 private:
  static unsigned bit(Mark mark) { return 1U << static_cast<unsigned>(mark); }
  unsigned bits_ = 0;
};

/// What the rest of the table says about decimal marks.
struct Convention {
  char delimiter = ',';
  MarkSet decimals;  ///< those that some cell proves
};

class ColumnBuilder {
 public:
  void reserve(std::size_t rows) { cells_.numbers.reserve(rows); }
  /// Makes room for `factor` times what it holds.
  void reserve_times(double factor);
  std::size_t size() const { return cells_.size(); }
  /// `text` must be trimmed.
  void add(std::string_view text);
  void add_number(double value) {
    cells_.numbers.push_back(std::isfinite(value) ? value : not_a_number);
  }
  template <class Integer>
  void add_integer(Integer value) {
    const auto number = static_cast<double>(value);
    if (std::abs(number) >= inexact_integers)
      cells_.spellings.append(cells_.size(), std::to_string(value));
    add_number(number);
  }
  void append(const ColumnBuilder& next);
  MarkSet decimals() const { return decimals_; }
  /// An ambiguous cell that neither the column nor `table` settles becomes text.
  Cells finish(const Convention& table) &&;

 private:
  enum class Reading : std::uint8_t { decimal, thousands, unknown };

  Reading reading_of(Mark mark, const Convention& table) const;
  void scale_to_thousands(Mark mark);
  void turn_to_text(Mark mark);

  Cells cells_;
  Mark last_decimal_ = Mark::point;
  MarkSet decimals_;
  MarkSet thousands_;
  MarkSet doubtful_;             ///< the marks in `ambiguous_`
  std::vector<Mark> ambiguous_;  ///< by row, that of a cell like 1,234; may stop short of the last
};

/// Throws InputError unless so many cells of a file fit in memory.
void require_room_for(double cells, const std::string& file);

}  // namespace kilochain::io
