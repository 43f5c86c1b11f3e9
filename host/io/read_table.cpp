// Loads a file and passes it to the reader of its format.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "host/io/delimited.hpp"
#include "kilochain/error.hpp"
#include "kilochain/table.hpp"

namespace kilochain {
namespace {

using namespace std::string_view_literals;

std::string load(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  if (file) {
    std::error_code no_size;  // as for a pipe
    const auto size = std::filesystem::file_size(path, no_size);
    if (!no_size) bytes.reserve(size);
    std::array<char, 1 << 16> block;
    while (file.read(block.data(), block.size()) || file.gcount() > 0) {
      bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
    }
  }
  if (!file.eof()) {
    throw InputError(path.string() +
                     ": cannot read the table: " + std::generic_category().message(errno));
  }
  return bytes;
}

void turn_lone_returns_to_newlines(std::string& text) {
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
}

/// What the file is, if it is a known format other than delimited text; otherwise empty.
std::string_view other_format(std::string_view text) {
  constexpr std::string_view signatures[][2] = {
      {"\x1F\x8B", "a gzip file"},  {"PK\x03\x04", "a spreadsheet or zip file"},
      {"SIMPLE  =", "a FITS file"}, {"# %ECSV", "an ECSV table"},
      {"<?xml", "an XML file"},     {"<VOTABLE", "a VOTable"},
      {"\\", "an IPAC table"},      {"|", "an IPAC or Markdown table"},
      {"{", "a JSON file"},         {"[{", "a JSON file"}};
  const std::string_view top = io::trim(text.substr(0, 100));
  for (const auto& [signature, format] : signatures) {
    if (top.starts_with(signature)) return format;
  }
  const bool from_vizier = text.substr(0, 500).find("VizieR Astronomical Server") != text.npos;
  return from_vizier && text.find("\n--") != text.npos ? "a VizieR table"sv : ""sv;
}

void require_delimited_text(const std::string& file, std::string_view text) {
  if (text.empty()) throw InputError(file + ": the file is empty");
  if (const std::string_view format = other_format(text); !format.empty()) {
    throw InputError(fmt::format(
        "{}:1: this is {}; only delimited text is read, so convert it to CSV", file, format));
  }
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    const std::string_view before = text.substr(0, zero);
    throw InputError(fmt::format(
        "{}:{}:{}: a zero byte, so the file is binary or UTF-16; save it as CSV in UTF-8", file,
        std::count(before.begin(), before.end(), '\n') + 1, zero - before.rfind('\n')));
  }
}

Table read_file(const std::filesystem::path& path, const ReadOptions& options) {
  std::string bytes = load(path);
  turn_lone_returns_to_newlines(bytes);
  std::string_view text = bytes;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  require_delimited_text(path.string(), text);
  return io::DelimitedReader(path.string(), text, options).read();
}

}  // namespace

Table read_table(const std::filesystem::path& path, const ReadOptions& options) {
  if (options.join.empty() != options.on.empty()) {
    throw InputError("a join needs both the second table ('join') and its key column ('on')");
  }
  Table table = read_file(path, options);
  if (!options.join.empty()) table = table.join(read_file(options.join, {}), options.on);
  if (!options.where.empty()) table = table.where(options.where);
  return table;
}

}  // namespace kilochain
