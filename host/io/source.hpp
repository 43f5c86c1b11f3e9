// Where a table's rows stand in its file.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kilochain/table.hpp"

namespace kilochain::io {

/// The line of each row, in little space where rows are on consecutive lines.
class Lines {
 public:
  void add_row(std::size_t line) {
    if (runs_.empty() || runs_.back().line + (rows_ - runs_.back().row) != line) {
      runs_.push_back({rows_, line});
    }
    ++rows_;
  }
  void append(const Lines& more, std::size_t shift);
  std::size_t rows() const { return rows_; }
  std::size_t operator[](std::size_t row) const;

 private:
  /// From this row until the next run's, each row is on the line after the one before.
  struct Run {
    std::size_t row = 0;
    std::size_t line = 0;
  };

  std::vector<Run> runs_;
  std::size_t rows_ = 0;
};

struct Source {
  std::string name;
  Lines lines = {};             ///< none for a binary file, or a table from memory
  bool numbered_names = false;  ///< whether c0, c1, ... also name the columns

  std::string place(std::size_t row) const;
  Table into_table(std::vector<Column> columns) &&;
};

}  // namespace kilochain::io
