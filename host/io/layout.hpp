// Finds a table's delimiter, header and first row from the top of its file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/io/records.hpp"
#include "kilochain/table.hpp"

namespace kilochain::io {

struct Layout {
  char delimiter = one_column;
  std::vector<std::string> names =
      {};                         ///< one for each cell of a row; empty where a column has none
  bool named_by_comment = false;  ///< the names are a guess, taken from a '#' line
  Position first_row = {};
  std::size_t model_line = 0;  ///< the line that sets how many cells a row has
  /// Whether a program wrote it to a standard: points are decimal, and every row is data.
  bool is_declared = false;
  std::vector<std::string> units = {};
  std::vector<std::string> nulls = {};  ///< for each column, the text that stands for a blank
  std::vector<std::size_t> bars = {};   ///< for `fixed_width`

  std::string name(std::size_t column) const {
    return names[column].empty() ? 'c' + std::to_string(column) : names[column];
  }
};

/// Throws InputError if there is no table, or if its layout is ambiguous.
Layout find_layout(const std::string& file, std::string_view text, const ReadOptions& options);

}  // namespace kilochain::io
