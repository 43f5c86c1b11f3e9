#include "host/io/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/io/cell.hpp"
#include "host/language/syntax.hpp"
#include "kilochain/error.hpp"

namespace kilochain::io {

std::string no_such_column(const Table& table, const std::string& name,
                           const std::vector<std::string>& parameters) {
  std::vector<std::string> names;
  for (const Column& column : table.columns()) names.push_back(column.name());
  std::vector<std::string> known = names;
  known.insert(known.end(), parameters.begin(), parameters.end());
  std::string hint = syntax::suggestion(name, known);
  if (hint.empty() && names.size() <= 12) {
    hint =
        fmt::format("{}; the columns are '{}'", parameters.empty() ? "" : " and no such parameter",
                    fmt::join(names, "', '"));
  }
  const auto is_number = [](const std::string& text) { return read_cell(text).is_numeric(); };
  if (std::ranges::any_of(names, is_number)) {
    hint += "; if the first row is data and not a header, give --names";
  }
  return fmt::format("no column '{}' in {}{}", name, table.name(), hint);
}

std::size_t require_column(const Table& table, const std::string& name) {
  if (const auto found = table.find_column(name)) return *found;
  throw InputError(no_such_column(table, name));
}

std::size_t choose_table(const std::string& file, const std::vector<std::string>& titles,
                         std::optional<std::size_t> choice) {
  if (!choice && titles.size() == 1) return 0;
  if (choice && *choice >= 1 && *choice <= titles.size()) return *choice - 1;
  if (titles.size() == 1) throw InputError(file + ": it holds one table, so leave out --table");
  std::string list;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    list += fmt::format("{}{} ('{}')", i == 0 ? "" : ", ", i + 1, titles[i]);
  }
  throw InputError(
      fmt::format("{}: it holds {} tables; choose with --table {}", file, titles.size(), list));
}

}  // namespace kilochain::io
