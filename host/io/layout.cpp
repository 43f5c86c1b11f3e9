// Finds a table's delimiter, header and first row from the top of its file.
#include "host/io/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "host/io/cell.hpp"
#include "host/io/cells.hpp"
#include "kilochain/error.hpp"

namespace kilochain::io {
namespace {

constexpr std::size_t most_title_rows = 30;
constexpr std::size_t most_columns = 1'000'000;

/// A record that is neither empty nor a comment, or else the comment just above the first.
struct Row {
  Position start;
  Position end;
  std::string_view text;
  std::vector<std::string> cells;
  std::size_t numbers = 0;
  std::size_t words = 0;
  std::size_t extent = 0;  ///< up to the last cell that is not empty
  bool follows_gap = false;
  const char* fault = nullptr;

  std::size_t size() const { return cells.size(); }
  bool is_all_words() const { return words > 0 && numbers == 0; }
};

Row make_row(const Record& record, Position end, bool follows_gap) {
  Row row{record.start, end, record.text, {}, 0, 0, 0, follows_gap, record.fault};
  for (const std::string_view text : record.cells) {
    const Cell cell = read_cell(text);
    row.cells.emplace_back(text);
    row.numbers += cell.is_numeric() ? 1 : 0;
    row.words += cell.kind == Cell::Kind::text ? 1 : 0;
    if (!text.empty()) row.extent = row.size();
  }
  return row;
}

/// The top of the file, as one delimiter cuts it.
struct Sample {
  char delimiter = one_column;
  std::vector<Row> rows;
  Row comment;
  std::size_t width = 0;  ///< the commonest number of cells
};

std::size_t commonest_width(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : rows) counts[row.size()] += row.fault ? 0 : 1;
  std::pair<std::size_t, std::size_t> best;
  for (const auto& [width, count] : counts) best = std::max(best, {count, width});
  return best.second;
}

/// Whether `comment` names the columns of `row`, so that the narrower rows above are a title.
bool heads_the_table(const Row& comment, const Row& row, const std::vector<Row>& above) {
  return comment.is_all_words() && comment.size() == row.size() && row.numbers > 0 &&
         std::ranges::all_of(above, [&](const Row& title) {
           return title.numbers == 0 && title.extent < comment.extent;
         });
}

Sample take_sample(const std::string& file, std::string_view text, char delimiter) {
  const auto is_alphanumeric = [](unsigned char c) { return std::isalnum(c) != 0; };
  Sample sample{delimiter, {}, {}, 0};
  RecordReader reader(text, delimiter);
  bool gap = false;
  Row comment;  // since the last row
  while (const Record* record = reader.next()) {
    if (record->cells.size() > most_columns) {
      throw InputError(fmt::format("{}:{}: a table has at most {} columns; write one row a line",
                                   file, record->start.line, most_columns));
    }
    if (record->is_comment) {
      if (sample.rows.size() < most_title_rows &&
          std::ranges::any_of(record->text, is_alphanumeric)) {
        comment = make_row(*record, reader.position(), gap);
      }
    } else if (record->is_empty()) {
      gap = true;
    } else {
      Row row = make_row(*record, reader.position(), std::exchange(gap, false));
      // Between spaces, any note has cells.
      if (delimiter != runs_of_spaces && heads_the_table(comment, row, sample.rows))
        sample.rows.clear();
      if (sample.rows.empty()) sample.comment = comment;
      comment = {};
      sample.rows.push_back(std::move(row));
      if (sample.rows.size() == sampled_rows) break;
    }
  }
  sample.width = commonest_width(sample.rows);
  return sample;
}

/// How many rows have the usual width, next to another that has; then whether they end in numbers.
std::pair<std::size_t, bool> regularity(const Sample& sample) {
  if (sample.width < 2) return {0, false};
  const std::vector<Row>& rows = sample.rows;
  const auto fits = [&](std::size_t i) {
    return i < rows.size() && rows[i].size() == sample.width;
  };
  std::size_t count = 1;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (fits(i) && (fits(i + 1) || (i > 0 && fits(i - 1)))) ++count;
  }
  return {count, rows.back().words == 0};
}

/// On a tie the earlier delimiter wins, since commas and spaces also occur inside cells.
Sample most_regular_sample(const std::string& file, std::string_view text, const Sample& lines) {
  Sample best = lines;
  for (const char delimiter : {'\t', ';', ',', '|', runs_of_spaces}) {
    Sample sample = take_sample(file, text, delimiter);
    if (regularity(sample) > regularity(best)) best = std::move(sample);
  }
  return best;
}

/// The line of dashes under the header of an RDB file, or of a table typed by hand.
bool is_rule(const Row& row) {
  return row.text.find_first_not_of("-=+ \t,;|") == std::string_view::npos &&
         (row.text.starts_with("--") || row.text.starts_with("=="));
}

/// In one column a title cannot be told from the header by its width.
std::size_t one_column_header(const std::vector<Row>& rows) {
  const auto number =
      std::find_if(rows.begin(), rows.end(), [](const Row& row) { return row.numbers > 0; });
  const auto words = number == rows.end() ? 0 : static_cast<std::size_t>(number - rows.begin());
  std::size_t header = 0;
  for (std::size_t i = 1; i < words; ++i) {
    if (rows[i].words == 0 || is_rule(rows[i])) break;
    const bool under_title = rows[header].text.find_first_of(" :,;=\t") != std::string_view::npos;
    if (rows[i].follows_gap || under_title) header = i;
  }
  return header;
}

bool share_a_name(const Row& a, const Row& b) {
  const std::set<std::string_view> names(b.cells.begin(), b.cells.end());
  return std::ranges::any_of(
      a.cells, [&](const std::string& name) { return !name.empty() && names.contains(name); });
}

/// A title is a row with words in it that is narrower than the header, of another width than the
/// table, or set off by an empty row.
std::size_t header_index(const Sample& sample) {
  const std::vector<Row>& rows = sample.rows;
  if (sample.delimiter == one_column) return one_column_header(rows);
  std::size_t header = 0;
  std::size_t widest = 0;  // of the rows above that could belong to the table
  for (std::size_t i = 1; i < std::min(rows.size(), most_title_rows); ++i) {
    const Row& above = rows[i - 1];
    const Row& row = rows[i];
    if (above.words == 0 && !above.fault) break;
    if (above.size() == sample.width) widest = std::max(widest, above.extent);
    if (!row.is_all_words() || is_rule(row) ||
        (row.size() != sample.width && row.size() + 1 != sample.width))
      continue;
    const bool set_off = row.follows_gap && row.words >= widest && !share_a_name(row, rows[header]);
    if (row.extent > widest || set_off) header = i;
  }
  return header;
}

/// pandas writes ",0,1,2" above columns that have no names.
bool is_numbered_header(const Row& row) {
  for (std::size_t i = 1; i < row.size(); ++i) {
    if (row.cells[i] != std::to_string(i - 1)) return false;
  }
  return row.size() > 2 && row.cells[0].empty();
}

/// A row of measurements may hold a label, such as the instrument's, which the rows below repeat.
bool is_labelled_data(std::span<const Row> rows) {
  const Row& first = rows.front();
  for (std::size_t i = 0; first.numbers > 0 && i < first.size(); ++i) {
    const auto repeats = [&](const Row& row) {
      return i < row.size() && row.cells[i] == first.cells[i] && row.text != first.text;
    };
    if (read_cell(first.cells[i]).kind == Cell::Kind::text && std::ranges::any_of(rows, repeats))
      return true;
  }
  return false;
}

/// A spreadsheet pads a title with delimiters, so it can pass for a header of one name.
bool is_title_over_numbers(std::span<const Row> rows) {
  return rows.size() > 1 && rows[0].extent == 1 && rows[0].words == 1 && rows[1].follows_gap &&
         rows[1].numbers > 1 && rows[1].words == 0;
}

bool has_comment_header(const Sample& sample) {
  const Row& comment = sample.comment;
  const Row& first = sample.rows.front();
  return comment.is_all_words() && !comment.fault && comment.size() == first.size() &&
         comment.extent >= first.extent && !first.is_all_words();
}

/// Whether, from the first number on, most lines are single numbers.
bool holds_one_number_a_line(const Sample& lines) {
  const auto first = std::find_if(lines.rows.begin(), lines.rows.end(),
                                  [](const Row& row) { return row.numbers > 0; });
  const auto numbers =
      std::count_if(first, lines.rows.end(), [](const Row& row) { return row.numbers > 0; });
  const auto words =
      std::count_if(first, lines.rows.end(), [](const Row& row) { return row.words > 0; });
  return numbers > words;
}

/// With no header, "1,5" is one number or two. Decimals may start with a zero, and they end in one
/// only if all have the same length.
bool has_decimal_commas(const std::string& file, const Sample& split) {
  bool varies = false;
  bool ends_in_zero = false;
  for (const Row& row : split.rows) {
    if (row.size() != 2) return true;
    const std::string& tail = row.cells[1];
    if (read_cell(row.text).kind == Cell::Kind::text) return false;
    if (tail.size() > 1 && tail.front() == '0') return true;
    varies = varies || tail.size() != split.rows[0].cells[1].size();
    ends_in_zero = ends_in_zero || (tail.size() > 1 && tail.back() == '0');
  }
  if (varies && ends_in_zero) return false;
  throw InputError(fmt::format(
      "{}:{}: '{}' could be two columns or one number with a decimal comma; add a header line, or "
      "give --names a,b or --names a",
      file, split.rows[0].start.line, split.rows[0].text));
}

/// Whether what looks like a delimiter is the decimal or thousands mark of a single column.
bool is_one_column(const std::string& file, const Sample& split, const Sample& lines,
                   const ReadOptions& options) {
  if (split.delimiter != ',' && split.delimiter != runs_of_spaces) return false;
  if (!holds_one_number_a_line(lines)) return false;
  if (!options.names.empty()) return options.names.size() == 1;
  const auto data = std::find_if(split.rows.begin(), split.rows.end(),
                                 [](const Row& row) { return row.numbers > 0 && row.words == 0; });
  if (data != split.rows.begin()) return std::prev(data)->size() == 1;
  if (split.delimiter == runs_of_spaces || has_comment_header(split)) return false;
  return has_decimal_commas(file, split);
}

/// Rows may have one cell more than the header: R's row names, or a delimiter at the line's end.
std::vector<std::string> names_from(const Sample& sample, std::size_t header) {
  const Row& row = sample.rows[header];
  const auto data = std::span(sample.rows).subspan(header + 1);
  std::vector<std::string> names = row.cells;
  if (sample.width == row.size() + 1 && !data.empty()) {
    if (std::all_of(data.begin(), data.end(),
                    [&](const Row& r) { return r.extent <= row.size(); })) {
      names.emplace_back();
    } else if (sample.delimiter != ',' && row.text.starts_with('"') &&
               data[0].text.starts_with('"')) {
      names.emplace(names.begin());
    }
  } else if (sample.width >= row.extent && sample.width < row.size()) {
    names.resize(sample.width);
  }
  return names;
}

Layout layout_from_names(const std::string& file, const Sample& sample,
                         const std::vector<std::string>& names) {
  const auto first = std::find_if(sample.rows.begin(), sample.rows.end(), [&](const Row& row) {
    return row.size() == sample.width || row.numbers > 0;
  });
  const Row& row = first == sample.rows.end() ? sample.rows.front() : *first;
  if (row.is_all_words()) {
    throw InputError(
        fmt::format("{}:{}: the table has a header, so leave out --names", file, row.start.line));
  }
  if (names.size() < row.extent || names.size() > row.size()) {
    throw InputError(fmt::format("{}:{}: --names gives {}, but the number of columns is {}", file,
                                 row.start.line, names.size(), row.size()));
  }
  Layout layout{sample.delimiter, names, false, row.start, row.start.line};
  layout.names.resize(row.size());
  return layout;
}

Layout layout_from_file(const std::string& file, const Sample& sample) {
  const std::size_t header = header_index(sample);
  const Row& row = sample.rows[header];
  if (row.fault) {
    throw InputError(
        fmt::format("{}:{}: column {}: {}", file, row.start.line, row.size() + 1, row.fault));
  }
  if (header == 0 && has_comment_header(sample)) {
    return {sample.delimiter, sample.comment.cells, true, row.start, row.start.line};
  }
  const auto rows = std::span(sample.rows).subspan(header);
  const auto starting_at = [&](const Row& first) {
    return Layout{sample.delimiter, std::vector<std::string>(first.size()), false, first.start,
                  first.start.line};
  };
  if ((row.words == 0 && !is_numbered_header(row)) || is_labelled_data(rows))
    return starting_at(row);
  if (is_title_over_numbers(rows)) return starting_at(rows[1]);
  const Position data = rows.size() > 1 && is_rule(rows[1]) ? rows[1].end : row.end;
  return {sample.delimiter, names_from(sample, header), false, data, row.start.line};
}

}  // namespace

Layout find_layout(const std::string& file, std::string_view text, const ReadOptions& options) {
  const Sample lines = take_sample(file, text, one_column);
  const Sample split = most_regular_sample(file, text, lines);
  if (split.rows.empty() || lines.rows.empty()) {
    throw InputError(file + ": there is no table here, only empty lines or '#' comments");
  }
  const Sample& sample = is_one_column(file, split, lines, options) ? lines : split;
  return options.names.empty() ? layout_from_file(file, sample)
                               : layout_from_names(file, sample, options.names);
}

}  // namespace kilochain::io
