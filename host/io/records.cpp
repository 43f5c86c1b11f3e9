// Cuts delimited text into records and cells: in place, or with libcsv where quotes matter.
#include "host/io/records.hpp"

#include <algorithm>
#include <utility>

#include "host/io/cell.hpp"

namespace kilochain::io {
namespace {

/// A spreadsheet's error values start with '#' too, but are cells.
bool is_comment(std::string_view line) {
  while (line.starts_with(' ')) line.remove_prefix(1);
  if (!line.starts_with('#')) return false;
  constexpr std::string_view errors[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NAME?", "#NUM!",   "#NULL!"};
  return std::none_of(std::begin(errors), std::end(errors),
                      [line](std::string_view error) { return line.starts_with(error); });
}

}  // namespace

bool Record::is_empty() const {
  return !fault && std::all_of(cells.begin(), cells.end(), [](auto cell) { return cell.empty(); });
}

RecordReader::RecordReader(std::string_view text, char delimiter, Position start,
                           std::span<const std::size_t> bars)
    : text_(text), delimiter_(delimiter), bars_(bars), marks_(text, delimiter), position_(start) {
  marks_.seek(start.offset);
  csv_init(&parser_, CSV_STRICT | CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
  csv_set_blk_size(&parser_, std::size_t{1} << 16);
}

RecordReader::~RecordReader() { csv_free(&parser_); }

const Record* RecordReader::next() {
  if (position_.offset >= text_.size()) return nullptr;
  record_.start = position_;
  record_.fault = nullptr;
  record_.runs_to_end = false;
  record_.cells.clear();
  if (delimiter_ == fixed_width) {
    split_at_bars(take_line());
    return &record_;
  }
  std::size_t begin = position_.offset;
  record_.is_comment = is_comment(text_.substr(begin));
  if (record_.is_comment) {
    begin = std::min(text_.find_first_not_of("# ", begin), text_.size());
    marks_.seek(begin);
  }
  if (!split(begin)) {
    const std::string_view line = take_line();
    record_.text = trim(line);
    split_quoted(line.substr(begin - record_.start.offset));
    marks_.seek(position_.offset);
  }
  return &record_;
}

std::string_view RecordReader::take_line() {
  const std::size_t begin = position_.offset;
  const std::size_t end = std::min(text_.find('\n', begin), text_.size());
  position_ = {end + 1, position_.line + 1};
  return text_.substr(begin, end - begin);
}

/// Returns false at a quoted cell that holds a quote or a line break, or is malformed.
bool RecordReader::split(std::size_t begin) {
  Marks marks = marks_;
  const auto byte = [text = text_](std::size_t at) { return at < text.size() ? text[at] : '\n'; };
  const auto between = [data = text_.data()](std::size_t from, std::size_t to) {
    return trim({data + from, to - from});
  };
  const bool has_spaces = delimiter_ == runs_of_spaces;
  bool is_note = false;
  std::size_t end = 0;
  do {
    end = marks.next();
    std::string_view cell = between(begin, end);
    const bool is_quoted = byte(end) == '"' && cell.empty() && !is_note;
    if (is_quoted) {
      const std::size_t open = end;
      do {
        end = marks.next();
      } while (byte(end) != '"' && byte(end) != '\n');
      const std::size_t close = std::exchange(end, marks.next());
      if (byte(close) != '"' || byte(end) == '"' || !between(close + 1, end).empty()) return false;
      cell = between(open + 1, close);
    } else if (byte(end) == '"') {
      while (byte(end) == '"') end = marks.next();
      cell = between(begin, end);
    }
    is_note = is_note || (has_spaces && !is_quoted && cell == "#");
    if (!has_spaces || is_quoted || (!cell.empty() && !is_note)) record_.cells.push_back(cell);
    begin = end + 1;
  } while (byte(end) != '\n');
  record_.text = between(position_.offset, end);
  position_ = {end + 1, position_.line + 1};
  marks_ = marks;
  return true;
}

/// A value that reaches under a bar is kept whole.
void RecordReader::split_at_bars(std::string_view line) {
  record_.text = trim(line);
  record_.is_comment = line.starts_with('\\');
  const auto is_filled = [line](std::size_t at) {
    return at < line.size() && static_cast<unsigned char>(line[at]) > ' ';
  };
  std::size_t begin = 0;
  for (std::size_t i = 1; !record_.is_comment && i < bars_.size(); ++i) {
    const std::size_t bar = bars_[i];
    const bool is_last = i + 1 == bars_.size();
    const bool overruns = is_filled(bar) && (is_filled(bar - 1) || is_last);
    const std::size_t end = std::min(bar + (overruns ? 1 : 0), line.size());
    if ((overruns && is_filled(end)) || (is_last && !trim(line.substr(end)).empty())) {
      record_.fault = "this value crosses a bar of the header; line the row up under it";
      return;
    }
    record_.cells.push_back(trim(line.substr(begin, end - begin)));
    begin = end;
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

[[gnu::noinline]] void RecordReader::split_quoted(std::string_view line) {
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
    record_.runs_to_end = sound && !record_.is_comment;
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

[[gnu::noinline]] std::vector<std::string> cells_at(std::string_view text, char delimiter,
                                                    Position start,
                                                    std::span<const std::size_t> bars) {
  RecordReader reader(text, delimiter, start, bars);
  const Record* record = reader.next();
  if (record == nullptr) return {};
  return {record->cells.begin(), record->cells.end()};
}

}  // namespace kilochain::io
