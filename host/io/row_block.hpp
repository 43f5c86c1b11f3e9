// The rows of a stretch of text, which can be read apart from the rest and then joined to it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/column_builder.hpp"
#include "host/io/layout.hpp"
#include "host/io/source.hpp"

namespace kilochain::io {

/// What every block of one file shares.
struct RowFormat {
  std::string file;
  Layout layout;
  std::vector<std::size_t> loaded;  ///< the columns to keep, ascending
};

class RowBlock {
 public:
  explicit RowBlock(const RowFormat& format);

  /// Returns where it stopped: at the end, after `most_rows`, or, if `more_follows`, at a record
  /// whose quote is still open there. Throws InputError at a malformed row.
  Position read(std::string_view text, std::size_t first_line, bool more_follows,
                std::size_t most_rows = no_row);
  /// Adds the block that follows, whose lines are `shift` further on than it was told.
  void append(const RowBlock& next, std::size_t shift);

  std::vector<ColumnBuilder> columns;  ///< one for each of RowFormat::loaded
  Lines lines;
  std::vector<std::string> last_row;  ///< all of its cells
  std::size_t row_like_comment = 0;   ///< the line of the first, or 0

 private:
  void refuse(const Record& record) const;
  void note_comment(const Record& record);
  void add_row(const Record& record);
  void add_blank_rows();

  const RowFormat* format_;
  /// In a table of one column, the empty lines since the last row.
  std::vector<std::size_t> empty_lines_;
};

}  // namespace kilochain::io
