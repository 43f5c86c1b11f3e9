#include "host/io/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/language/syntax.hpp"
#include "kilochain/error.hpp"

namespace kilochain::io {

std::string no_such_column(const Table& table, const std::string& name) {
  std::vector<std::string> names;
  for (const Column& column : table.columns()) names.push_back(column.name());
  std::string hint = syntax::suggestion(name, names);
  if (hint.empty() && names.size() <= 12) {
    hint = fmt::format("; the columns are '{}'", fmt::join(names, "', '"));
  }
  return fmt::format("no column '{}' in {}{}", name, table.name(), hint);
}

std::size_t require_column(const Table& table, const std::string& name) {
  if (const auto found = table.find_column(name)) return *found;
  throw InputError(no_such_column(table, name));
}

}  // namespace kilochain::io
