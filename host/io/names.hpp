// Columns by name.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "kilochain/table.hpp"

namespace kilochain::io {

/// Ends the name of a joined column, if the first table has that name too.
inline constexpr std::string_view second_table_suffix = "_2";

/// "no column 'raduis' in planets.csv; did you mean 'radius'?"
std::string no_such_column(const Table& table, const std::string& name);

/// Throws InputError if there is none.
std::size_t require_column(const Table& table, const std::string& name);

}  // namespace kilochain::io
