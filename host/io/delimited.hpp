// Reads the rows of a delimited table.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/column_builder.hpp"
#include "host/io/layout.hpp"
#include "host/io/records.hpp"
#include "host/io/source.hpp"
#include "kilochain/table.hpp"

namespace kilochain::io {

class DelimitedReader {
 public:
  /// `file` stands for `text` in messages. Lines must end in LF or CRLF.
  DelimitedReader(std::string file, std::string_view text, const ReadOptions& options);

  Table read() &&;

 private:
  std::string column_name(std::size_t column) const;
  void check(const Record& record) const;
  void note_comment(const Record& record);
  void start_row(std::size_t line);
  void add_row(const Record& record);
  std::vector<Column> finish_columns();

  std::string file_;
  std::string_view text_;
  Layout layout_;
  std::vector<ColumnBuilder> builders_;
  Lines lines_;
  std::size_t rows_ = 0;
  std::vector<std::size_t> empty_lines_;  ///< since the last row, in a table of one column
  std::size_t row_like_comment_ = 0;      ///< the line of the first, or 0
};

}  // namespace kilochain::io
