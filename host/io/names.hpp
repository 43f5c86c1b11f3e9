// Columns and tables as users name them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "kilochain/table.hpp"

namespace kilochain::io {

/// Ends the name of a joined column, if the first table has that name too.
inline constexpr std::string_view second_table_suffix = "_2";

/// "no column 'raduis' in planets.csv; did you mean 'radius'?"
std::string no_such_column(const Table& table, const std::string& name,
                           const std::vector<std::string>& parameters = {});

/// Throws InputError if there is none.
std::size_t require_column(const Table& table, const std::string& name);

/// The index of the one table that a file holds, or of the one chosen. Throws InputError, which
/// lists their `titles`, if that does not settle it.
std::size_t choose_table(const std::string& file, const std::vector<std::string>& titles,
                         std::optional<std::size_t> choice);

}  // namespace kilochain::io
