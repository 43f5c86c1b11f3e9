#include "host/io/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "kilochain/error.hpp"

namespace kilochain::io {
namespace {

/// A block and the cells made from it stay in a core's own cache.
constexpr std::size_t block_bytes = std::size_t{1} << 18;

constexpr std::size_t longest_line_megabytes = 16;

InputError unreadable(const std::string& name, const std::string& cause) {
  return InputError{name + ": cannot read the table: " + cause};
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw unreadable(name_, std::generic_category().message(errno));
  gzbuffer(file_.get(), block_bytes / 8);
  std::error_code no_size;  // as for a pipe
  const std::size_t size = std::filesystem::file_size(path, no_size);
  if (gzdirect(file_.get()) == 1 && !no_size) size_ = size;
  check();
  read_more();
}

void InputFile::check() const {
  const int system_error = errno;
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_OK) return;
  throw unreadable(name_, code == Z_ERRNO
                              ? std::generic_category().message(system_error)
                              : "the gzip file is cut short or damaged; fetch it again");
}

bool InputFile::read_more() {
  if (has_ended_) return false;
  buffer_.erase(0, std::exchange(taken_, 0));
  const std::size_t held = buffer_.size();
  // A small file must not pay for a large buffer. The size is a hint, since a file may grow.
  const bool is_small = held == 0 && size_ && *size_ < block_bytes && gztell(file_.get()) == 0;
  const std::size_t wanted = is_small ? *size_ + 1 : block_bytes;
  buffer_.resize(held + wanted);
  const std::size_t got = gzfread(buffer_.data() + held, 1, wanted, file_.get());
  check();
  buffer_.resize(held + got);
  has_ended_ = got < wanted;
  return got > 0;
}

void InputFile::read_all() {
  while (read_more()) {
  }
}

std::string InputFile::take_lines() {
  if (ahead().size() < block_bytes) read_more();
  // A CR in the last place may be half of a CRLF, so the search needs one byte more.
  std::size_t from = std::min(ahead().size(), block_bytes) / 8 * 7;
  std::size_t end = std::string_view::npos;
  while (!(has_ended_ && ahead().size() <= block_bytes)) {
    end = ahead().find_first_of("\r\n", from);
    if (end != std::string_view::npos && end + 1 < ahead().size()) break;
    from = std::min(end, ahead().size());
    end = std::string_view::npos;
    if (from > longest_line_megabytes << 20U) {
      throw unreadable(name_, fmt::format("a line is over {} MB, so this is no table of text",
                                          longest_line_megabytes));
    }
    if (!read_more()) break;
  }
  if (end != std::string_view::npos) end += ahead().substr(end, 2) == "\r\n" ? 2 : 1;
  std::string lines(ahead().substr(0, end));
  skip(lines.size());
  return lines;
}

void turn_lone_returns_to_newlines(std::string& text) {
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
}

void require_text(const std::string& file, std::string_view text, std::size_t first_line) {
  const std::size_t zero = text.find('\0');
  if (zero == std::string_view::npos) return;
  const std::string_view before = text.substr(0, zero);
  throw InputError(
      fmt::format("{}:{}:{}: a zero byte, so the file is binary or UTF-16; save it as CSV in UTF-8",
                  file, first_line + static_cast<std::size_t>(std::ranges::count(before, '\n')),
                  zero - before.rfind('\n')));
}

}  // namespace kilochain::io
