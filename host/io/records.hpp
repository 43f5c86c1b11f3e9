// Cuts delimited text into records and cells.
#pragma once

#include <csv.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kilochain::io {

/// Delimiters beside ',', ';' and '\t'.
inline constexpr char runs_of_spaces = ' ';
inline constexpr char one_column = '\0';

/// The start of a line.
struct Position {
  std::size_t offset = 0;
  std::size_t line = 1;
};

/// One line, or several if a quoted cell holds line breaks.
struct Record {
  Position start;
  std::string_view text;                ///< the first line, trimmed
  bool is_comment = false;              ///< if so, `cells` are those after the '#'
  std::vector<std::string_view> cells;  ///< trimmed and unquoted
  const char* fault = nullptr;          ///< what is wrong with the quotes after the last of `cells`

  bool is_empty() const;
};

class RecordReader {
 public:
  /// Lines must end in LF or CRLF.
  RecordReader(std::string_view text, char delimiter, Position start = {});
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  ~RecordReader();

  /// Null at the end. The record and its cells last until the next call.
  const Record* next();
  /// Where the next record starts.
  Position position() const { return position_; }

 private:
  std::string_view take_line();
  void split(std::string_view line);
  void split_on_spaces(std::string_view line);
  void split_quoted(std::string_view line);
  bool feed(std::string_view line);

  std::string_view text_;
  char delimiter_;
  Position position_;
  Record record_;

  csv_parser parser_{};
  std::string line_;                ///< what the parser is reading
  std::string unquoted_;            ///< the cells that it has found, end to end
  std::vector<std::size_t> sizes_;  ///< of those cells
  bool record_ended_ = false;
};

}  // namespace kilochain::io
