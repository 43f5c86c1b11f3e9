// The bytes of a file or a pipe, through gzip if they are compressed.
#pragma once

#include <zlib.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace kilochain::io {

/// Every member throws InputError if the file cannot be read.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  /// Known for a regular file that is not compressed.
  std::optional<std::size_t> size() const { return size_; }

  /// What has been read and not yet taken. It lasts until the next call that is not const.
  std::string_view ahead() const { return std::string_view(buffer_).substr(taken_); }
  /// Adds to `ahead`; false if the file has no more.
  bool read_more();
  void read_all();
  void skip(std::size_t bytes) { taken_ += bytes; }
  /// Some hundreds of kilobytes that end with a line, or with the file. Empty at its end.
  std::string take_lines();
  bool is_used_up() const { return has_ended_ && ahead().empty(); }

 private:
  void check() const;

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::optional<std::size_t> size_;
  std::string buffer_;
  std::size_t taken_ = 0;
  bool has_ended_ = false;
};

/// Makes every line end in LF or CRLF.
void turn_lone_returns_to_newlines(std::string& text);

/// Throws InputError at a zero byte. `text` starts at `first_line` of the file.
void require_text(const std::string& file, std::string_view text, std::size_t first_line);

}  // namespace kilochain::io
