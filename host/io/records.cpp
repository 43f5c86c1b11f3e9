// Cuts delimited text into records and cells: in place, or with libcsv where quotes matter.
#include "host/io/records.hpp"

#include <algorithm>

#include "host/io/cell.hpp"

namespace kilochain::io {
namespace {

/// A spreadsheet's error values start with '#' too, but are cells.
bool is_comment(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  if (!line.starts_with('#')) return false;
  constexpr std::string_view errors[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NAME?", "#NUM!",   "#NULL!"};
  return std::none_of(std::begin(errors), std::end(errors),
                      [line](std::string_view error) { return line.starts_with(error); });
}

/// Returns false at a quoted cell that holds a quote, a delimiter or a line break.
bool strip_simple_quotes(std::vector<std::string_view>& cells) {
  for (std::string_view& cell : cells) {
    if (!cell.starts_with('"')) continue;
    if (cell.find('"', 1) != cell.size() - 1) return false;
    cell = trim(cell.substr(1, cell.size() - 2));
  }
  return true;
}

bool is_space(char c) { return c == ' ' || c == '\t'; }

}  // namespace

bool Record::is_empty() const {
  return !fault && std::all_of(cells.begin(), cells.end(), [](auto cell) { return cell.empty(); });
}

RecordReader::RecordReader(std::string_view text, char delimiter, Position start)
    : text_(text), delimiter_(delimiter), position_(start) {
  csv_init(&parser_, CSV_STRICT | CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
  csv_set_blk_size(&parser_, std::size_t{1} << 16);
}

RecordReader::~RecordReader() { csv_free(&parser_); }

const Record* RecordReader::next() {
  if (position_.offset >= text_.size()) return nullptr;
  record_.start = position_;
  record_.fault = nullptr;
  std::string_view line = take_line();
  record_.text = trim(line);
  record_.is_comment = is_comment(line);
  if (record_.is_comment) line.remove_prefix(std::min(line.find_first_not_of("# "), line.size()));
  split(line);
  if (!strip_simple_quotes(record_.cells)) split_quoted(line);
  return &record_;
}

std::string_view RecordReader::take_line() {
  const std::size_t begin = position_.offset;
  const std::size_t end = std::min(text_.find('\n', begin), text_.size());
  position_ = {end + 1, position_.line + 1};
  return text_.substr(begin, end - begin);
}

void RecordReader::split(std::string_view line) {
  record_.cells.clear();
  if (delimiter_ == runs_of_spaces) return split_on_spaces(trim(line));
  for (std::size_t end = 0; end != std::string_view::npos; line.remove_prefix(end + 1)) {
    end = line.find(delimiter_);
    record_.cells.push_back(trim(line.substr(0, end)));
  }
}

void RecordReader::split_on_spaces(std::string_view line) {
  for (auto begin = line.begin(); begin != line.end();) {
    const auto end = std::find_if(begin, line.end(), is_space);
    const std::string_view cell(begin, end);
    if (cell == "#") return;  // the rest of the line is a comment
    record_.cells.push_back(cell);
    begin = std::find_if_not(end, line.end(), is_space);
  }
}

/// Returns false at a misplaced quote.
bool RecordReader::feed(std::string_view line) {
  const auto on_cell = [](void* cell, std::size_t size, void* reader) {
    auto& self = *static_cast<RecordReader*>(reader);
    if (!cell && self.delimiter_ == runs_of_spaces) return;
    if (cell) self.unquoted_.append(static_cast<const char*>(cell), size);
    self.sizes_.push_back(size);
  };
  const auto on_end = [](int /*terminator*/, void* reader) {
    static_cast<RecordReader*>(reader)->record_ended_ = true;
  };
  line_.assign(line).push_back('\n');
  if (delimiter_ == runs_of_spaces) std::replace(line_.begin(), line_.end(), '\t', ' ');
  return csv_parse(&parser_, line_.data(), line_.size(), on_cell, on_end, this) == line_.size();
}

void RecordReader::split_quoted(std::string_view line) {
  const Position second_line = position_;
  unquoted_.clear();
  sizes_.clear();
  record_ended_ = false;
  bool sound = feed(line);
  const bool left_open = sound && !record_ended_;
  while (sound && !record_ended_ && !record_.is_comment && position_.offset < text_.size()) {
    sound = feed(take_line());
  }
  if (!record_ended_) {
    record_.fault = left_open
                        ? "a quote opens here and is never closed"
                        : "misplaced quote; quote the whole cell, and double any quote inside it";
    csv_fini(&parser_, nullptr, nullptr, nullptr);
    position_ = second_line;
  }
  record_.cells.clear();
  std::string_view rest = unquoted_;
  for (const std::size_t size : sizes_) {
    record_.cells.push_back(trim(rest.substr(0, size)));
    rest.remove_prefix(size);
  }
}

}  // namespace kilochain::io
