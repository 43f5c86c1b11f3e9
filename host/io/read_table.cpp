// Tells a file's format from its first bytes, and passes it to the reader of that format.
#include <fmt/format.h>

#include <algorithm>

#include "host/io/archive_layouts.hpp"
#include "host/io/cell.hpp"
#include "host/io/cells.hpp"
#include "host/io/delimited.hpp"
#include "host/io/fits.hpp"
#include "host/io/names.hpp"
#include "kilochain/error.hpp"
#include "kilochain/table.hpp"

namespace kilochain {
namespace io {
namespace {

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

void refuse_other_formats(const std::string& file, std::string_view text) {
  const std::string_view top = trim(text.substr(0, 4000));
  if (top.starts_with('<') && holds(top, "<VOTABLE")) {
    throw InputError(file +
                     ":1: this is a VOTable, which only the Python package reads; download the "
                     "table as FITS or CSV, or convert it with astropy: "
                     "Table.read('in.vot').write('out.ecsv')");
  }
  if (holds(text.substr(0, 20000), "\nByte-by-byte Description of file")) {
    throw InputError(file +
                     ":1: this is a CDS byte-by-byte table; convert it with astropy: "
                     "Table.read('in.txt', format='ascii.cds').write('out.ecsv')");
  }
  constexpr std::string_view signatures[][2] = {{"PK\x03\x04", "a spreadsheet or zip file"},
                                                {"\xD0\xCF\x11\xE0", "a spreadsheet"},
                                                {"\x89HDF", "an HDF5 file"},
                                                {"PAR1\x15", "a Parquet file"},
                                                {"BZh91AY", "a bzip2 file"},
                                                {"\xFD\x37zXZ", "an xz file"},
                                                {"\x1F\x8B", "compressed twice"},
                                                {"<?xml", "an XML file"},
                                                {"<!DOCTYPE", "a web page"},
                                                {"<!doctype", "a web page"},
                                                {"<html", "a web page"},
                                                {"{", "a JSON file"},
                                                {"[{", "a JSON file"}};
  for (const auto& [signature, format] : signatures) {
    if (!top.starts_with(signature)) continue;
    throw InputError(fmt::format("{}:1: this is {}; save the table as CSV or FITS", file, format));
  }
}

/// Enough whole lines to tell the layout from, however many comments come first.
std::string take_head(InputFile& file, bool whole) {
  std::string head;
  for (std::size_t rows = 0; !file.is_used_up() && (whole || rows < 2 * sampled_rows);) {
    std::string lines = file.take_lines();
    turn_lone_returns_to_newlines(lines);
    if (holds(lines, {"\0", 1})) require_text(file.name(), head + lines, 1);
    for (std::size_t at = 0; at < lines.size() && rows < 2 * sampled_rows;
         at = std::min(lines.find('\n', at), lines.size()) + 1) {
      rows += holds("#\\\r\n", {&lines[at], 1}) ? 0 : 1;
    }
    head += lines;
  }
  return head;
}

void refuse_names(const InputFile& file, const ReadOptions& options) {
  if (options.names.empty()) return;
  throw InputError(file.name() + ": the table has a header, so leave out --names");
}

Table read_text(InputFile& file, const ReadOptions& options) {
  const std::string_view top = trim(file.ahead().substr(0, 500));
  const bool is_ecsv = top.starts_with("# %ECSV");
  const bool is_ipac = top.starts_with('\\') || top.starts_with('|');
  const bool is_vizier = !is_ecsv && holds(top, "VizieR Astronomical Server");
  const std::string head = take_head(file, is_vizier);
  if (const auto tables = is_vizier ? vizier_tables(head) : std::vector<VizierTable>();
      !tables.empty()) {
    refuse_names(file, options);
    std::vector<std::string> titles(tables.size());
    std::ranges::transform(tables, titles.begin(), &VizierTable::title);
    const VizierTable& table = tables[choose_table(file.name(), titles, options.table)];
    return read_rows(file, std::string_view(head).substr(0, table.end), table.layout,
                     options.needed);
  }
  if (is_vizier && (holds(head, "\n---") || holds(head, "\n\"---"))) {
    throw InputError(file.name() +
                     ": this VizieR table is in a layout for the eye, or has been saved again; "
                     "download it as tab-separated "
                     "values or as FITS");
  }
  choose_table(file.name(), {""}, options.table);
  if (is_ecsv || is_ipac) refuse_names(file, options);
  return read_rows(file, head,
                   is_ecsv   ? ecsv_layout(file.name(), head)
                   : is_ipac ? ipac_layout(file.name(), head)
                             : find_layout(file.name(), head, options),
                   options.needed);
}

Table read_file(const std::filesystem::path& path, const ReadOptions& options) {
  InputFile file(path);
  if (file.ahead().starts_with("SIMPLE  =")) {
    refuse_names(file, options);
    return read_fits(file, options);
  }
  if (file.ahead().starts_with("\xEF\xBB\xBF")) file.skip(3);
  if (file.ahead().empty()) throw InputError(file.name() + ": the file is empty");
  refuse_other_formats(file.name(), file.ahead());
  return read_text(file, options);
}

}  // namespace
}  // namespace io

Table read_table(const std::filesystem::path& path, const ReadOptions& options) {
  if (options.join.empty() != options.on.empty()) {
    throw InputError("a join needs both the second table ('join') and its key column ('on')");
  }
  ReadOptions widened = options;
  if (widened.needed) *widened.needed += '\n' + options.on + '\n' + options.where;
  Table table = io::read_file(path, widened);
  if (!options.join.empty()) {
    table = table.join(io::read_file(options.join, {.needed = widened.needed}), options.on);
  }
  if (!options.where.empty()) table = table.where(options.where);
  return table;
}

}  // namespace kilochain
