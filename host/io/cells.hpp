// The contents of a Column.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kilochain/table.hpp"

namespace kilochain::io {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
/// From here on, neighbouring integers share a double.
inline constexpr double inexact_integers = 0x1p53;
/// How many rows at the top of a file decide its layout and its label column.
inline constexpr std::size_t sampled_rows = 200;
/// In a list of rows, one that does not exist.
inline constexpr std::size_t no_row = std::numeric_limits<std::size_t>::max();

/// The cells that a double cannot stand for: text, True and False, and integers beyond 2^53.
class Spellings {
 public:
  /// Rows must ascend.
  void append(std::size_t row, std::string_view text) {
    if (text.empty()) return;
    ends_.resize(row, characters_.size());
    characters_ += text;
    ends_.push_back(characters_.size());
  }
  void append(std::size_t first_row, const Spellings& more);
  void reserve_times(double factor);
  /// Empty if the cell has none.
  std::string_view operator[](std::size_t row) const {
    if (row >= ends_.size()) return {};
    const std::size_t begin = row == 0 ? 0 : ends_[row - 1];
    return {characters_.data() + begin, ends_[row] - begin};
  }
  bool empty() const { return ends_.empty(); }

 private:
  std::vector<std::size_t> ends_;  ///< of each cell in `characters_`, up to the last spelled one
  std::string characters_;
};

/// A number, with its spelling in case it is a long integer.
struct ExactNumber {
  double value = 0;
  std::string_view digits;

  /// The sign of the difference.
  int compare(const ExactNumber& other) const {
    if (value != other.value) return value < other.value ? -1 : 1;
    if (std::abs(value) < inexact_integers || digits.empty() || other.digits.empty()) return 0;
    if (digits == other.digits) return 0;
    const bool is_smaller =
        std::pair(digits.size(), digits) < std::pair(other.digits.size(), other.digits);
    return is_smaller == (value > 0) ? -1 : 1;
  }
};

struct Cells {
  std::vector<double> numbers;
  Spellings spellings;
  bool is_text = false;
  bool has_long_integers = false;
  bool is_loaded = true;
  std::size_t unloaded_rows = 0;
  /// By row, up to the last that is not 0: tells 007, 1.10 and 1E3 from 7, 1.1 and 1000.
  std::vector<std::uint8_t> paddings{};

  std::uint8_t padding(std::size_t row) const { return row < paddings.size() ? paddings[row] : 0; }

  std::size_t size() const { return is_loaded ? numbers.size() : unloaded_rows; }
  bool is_blank() const { return spellings.empty() && range().first > range().second; }
  /// Sets `is_text` and `has_long_integers`.
  void classify();
  /// The least and the greatest number; infinity and its negative if there is none.
  std::pair<double, double> range() const;
  /// `no_row` gives a blank.
  Cells gather(std::span<const std::size_t> rows) const;

  Column into_column(std::string name, std::string unit = {}) &&;
  static Cells unloaded(std::size_t rows);
  static const Cells& of(const Column& column) { return *column.cells_; }
  /// Throws InputError if the column is not loaded.
  static const Cells& loaded(const Column& column);
};

/// Which of these Table::label_column would choose; their count if none.
std::size_t label_index(const std::vector<Cells>& columns);

/// Astropy can save a column's blanks as a second column, NAME.mask, and leave numbers in them.
void apply_masks(std::vector<Column>& columns);

}  // namespace kilochain::io
