// A table of named columns, from a file or from memory.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kilochain {

namespace io {
class ColumnBuilder;
class DelimitedReader;
}  // namespace io

/// Each cell is a number, a blank (empty, `nan`, `null`, `inf`) or text.
class Column {
 public:
  /// Values that are not finite are blanks.
  Column(std::string name, std::vector<double> numbers);
  /// Reads each cell as a file's would be read.
  Column(std::string name, const std::vector<std::string>& cells);

  const std::string& name() const;
  /// NaN where the cell is blank or text.
  std::span<const double> numbers() const;
  bool is_blank(std::size_t row) const;
  /// The cell as a label: two cells name the same group if and only if these are equal.
  std::string text(std::size_t row) const;
  /// Whether the column holds names rather than measurements.
  bool is_text() const;
  /// For a text cell, what is wrong and how to mend it: "'1,234' could mean 1.234 or 1234; ...".
  std::string why_not_a_number(std::size_t row) const;

 private:
  friend class io::ColumnBuilder;

  /// The cells that a double cannot stand for: text, and integers beyond 2^53.
  struct Spellings {
    std::vector<std::size_t> rows;  ///< ascending
    std::vector<std::size_t> ends;  ///< of each cell in `characters`
    std::string characters;

    void append(std::size_t row, std::string_view text);
    std::string_view operator[](std::size_t index) const;
  };

  /// Empty if the cell has none.
  std::string_view spelling(std::size_t row) const;

  std::string name_;
  std::vector<double> numbers_;
  Spellings spellings_;
  bool is_text_ = false;
};

class Table {
 public:
  /// `name` stands for the table in messages. Throws InputError if the lengths differ.
  Table(std::string name, std::vector<Column> columns);

  /// Throws InputError if its length is not that of the others.
  void add(Column column);

  const std::string& name() const;
  std::size_t row_count() const;
  const std::vector<Column>& columns() const;
  /// An exact match wins, then a unique match ignoring case and surrounding spaces.
  /// Throws InputError if several columns match equally well.
  std::optional<std::size_t> find_column(std::string_view name) const;
  /// "planets.csv:17" for a file's row, "planets, row 15" for one from memory.
  std::string place(std::size_t row) const;
  /// "planets.csv:17: column 4 ('radius')".
  std::string place(std::size_t row, std::size_t column) const;

 private:
  friend class io::DelimitedReader;

  /// From this row until the next run's, each row is on the line after the one before.
  struct LineRun {
    std::size_t row = 0;
    std::size_t line = 0;
  };

  std::string name_;
  std::vector<Column> columns_;
  std::vector<LineRun> lines_;   ///< empty for a table from memory
  bool numbered_names_ = false;  ///< whether c0, c1, ... also name the columns
};

struct ReadOptions {
  /// Names for the columns of a file with no header.
  std::vector<std::string> names;
};

/// Reads a delimited text file. Throws InputError with the file, line and column of any fault.
Table read_table(const std::filesystem::path& path, const ReadOptions& options = {});

}  // namespace kilochain
