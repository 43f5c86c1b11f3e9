// A table of named columns, from a file or from memory.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kilochain {

namespace io {
struct Cells;
struct Source;
}  // namespace io

/// Each cell is a number, a blank (empty, `nan`, `null`, `inf`) or text. Copies share their cells.
class Column {
 public:
  /// Values that are not finite are blanks.
  Column(std::string name, std::vector<double> numbers);
  /// Reads each cell as a file's would be read.
  Column(std::string name, const std::vector<std::string>& cells);

  const std::string& name() const;
  /// As the file gives it, or empty.
  const std::string& unit() const;
  /// False if ReadOptions::needed passed it over. Asking for its cells then throws InputError.
  bool is_loaded() const;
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
  friend struct io::Cells;
  Column() = default;

  std::string name_;
  std::string unit_;
  std::shared_ptr<const io::Cells> cells_;
};

/// What the test of Table::where implies for one of the columns that it reads.
struct Cut {
  std::size_t column = 0;  ///< an index into Table::columns
  /// Every number that the test lets through is in low..high, in the column's own units.
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  /// Whether the interval is all that the test asks of the column. It is for `log10(r) < 0.6`, and
  /// is not for `r < 1 or r > 2`, `r != 3`, `error / r < 0.2` or a comparison with text.
  bool is_whole = false;
};

/// What Table::join did.
struct Join {
  std::string table;  ///< the name of the table that was added
  std::string on;
  std::size_t unmatched = 0;  ///< rows that found no partner, and so have blanks in its columns
  std::size_t unused = 0;     ///< its rows that no row matched
};

/// How a table came from the one that was read or built.
struct Preparation {
  std::vector<Join> joins;
  std::string where;               ///< the test; empty if there was none
  std::size_t left_out = 0;        ///< rows that failed it
  std::vector<std::string> notes;  ///< what to check: a renamed column, text that no row holds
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
  /// The first column of text, or else of integers too long to be measurements; or null.
  const Column* label_column() const;
  /// "planets.csv:17" for a file's row, "planets, row 15" for one from memory.
  std::string place(std::size_t row) const;
  /// "planets.csv:17: column 4 ('radius')".
  std::string place(std::size_t row, std::size_t column) const;

  /// The rows that pass a test such as `1 < radius < 4 and method == "Transit"`.
  /// Throws InputError for a bad test, or if no row passes.
  Table where(const std::string& test) const;
  /// Adds the columns of `other`, from the row that has the same cell in the column `on`, which is
  /// "NAME" or "NAME=NAME_IN_OTHER". Throws InputError if a row has several partners, or if no row
  /// has one.
  Table join(const Table& other, const std::string& on) const;
  /// A copy of these rows, in a time that does not depend on the table's length.
  Table subset(std::span<const std::size_t> rows) const;

  /// The row's index before any `where` or `subset`. `place` refers to the original too.
  std::size_t original_row(std::size_t row) const;
  /// Whether `where` or `subset` made it.
  bool is_subset() const;
  /// One for each column that the test of `where` reads.
  std::span<const Cut> cuts() const;
  const Preparation& preparation() const;

 private:
  friend struct io::Source;

  /// Where the columns from `first_column` until the next part's came from.
  struct Part {
    std::shared_ptr<const io::Source> source;  ///< null for this table's own, from memory
    std::size_t first_column = 0;
    std::vector<std::size_t> rows;  ///< each row's index in the source; empty if they are the same
  };

  std::string name_;
  std::vector<Column> columns_;
  std::vector<Part> parts_{1};
  std::vector<Cut> cuts_;
  Preparation preparation_;
};

/// A column's rows by distinct value, in order of first appearance. Blank cells are in no group.
struct RowGroups {
  std::vector<std::string> labels;
  std::vector<std::size_t> starts{0};  ///< of each group in `rows`, and then their end
  std::vector<std::size_t> rows;       ///< ascending within a group

  std::size_t size() const { return labels.size(); }
  std::span<const std::size_t> operator[](std::size_t group) const {
    return std::span(rows).subspan(starts[group], starts[group + 1] - starts[group]);
  }
};

/// Pass each group to Table::subset.
RowGroups split_rows(const Column& column);

struct ReadOptions {
  /// Names for the columns of a file with no header.
  std::vector<std::string> names = {};
  /// Which table, from 1, of a FITS or VizieR file that holds several.
  std::optional<std::size_t> table = {};
  /// A second file and its key column, for Table::join.
  std::filesystem::path join = {};
  std::string on = {};
  /// A test for Table::where, applied after the join.
  std::string where = {};
  /// Saves time and memory on a wide table: text, such as a model's, that names the columns to
  /// load. Those of `on` and `where` are loaded too, as are the label column and the companions of
  /// a named column (`masslim`, `mass_err1`, `l_mass`).
  std::optional<std::string> needed = {};
};

/// Throws InputError with the file, line and column of any fault.
Table read_table(const std::filesystem::path& path, const ReadOptions& options = {});

}  // namespace kilochain
