// Cuts delimited text into records and cells.
#pragma once

#include <csv.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/marks.hpp"

namespace kilochain::io {

/// Delimiters beside ',', ';' and '\t'.
inline constexpr char runs_of_spaces = ' ';
inline constexpr char one_column = '\0';
inline constexpr char fixed_width = '\n';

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
  const char* fault = nullptr;          ///< what is wrong after the last of `cells`
  bool runs_to_end = false;             ///< the fault is a quote that is open where the text ends

  bool is_empty() const;
};

class RecordReader {
 public:
  /// Lines must end in LF or CRLF. For `fixed_width`, cells lie between the offsets `bars`.
  RecordReader(std::string_view text, char delimiter, Position start = {},
               std::span<const std::size_t> bars = {});
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  ~RecordReader();

  /// Null at the end. The record and its cells last until the next call.
  const Record* next();
  /// Where the next record starts.
  Position position() const { return position_; }

 private:
  std::string_view take_line();
  bool split(std::size_t begin);
  void split_at_bars(std::string_view line);
  void split_quoted(std::string_view line);
  bool feed(std::string_view line);

  std::string_view text_;
  char delimiter_;
  std::span<const std::size_t> bars_;
  Marks marks_;
  Position position_;
  Record record_;

  csv_parser parser_{};
  std::string line_;                ///< what the parser is reading
  std::string unquoted_;            ///< the cells that it has found, end to end
  std::vector<std::size_t> sizes_;  ///< of those cells
  bool record_ended_ = false;
};

/// Those of one record.
std::vector<std::string> cells_at(std::string_view text, char delimiter, Position start = {},
                                  std::span<const std::size_t> bars = {});

}  // namespace kilochain::io
