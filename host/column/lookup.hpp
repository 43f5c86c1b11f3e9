// Finds the columns that a command names, and the rows in which they all hold numbers.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "kilochain/result.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

/// Throws InputError, with a suggestion, if there is no such column.
std::size_t column_named(const Table& table, const std::string& name);

/// The column that marks another's limits. The NASA Exoplanet Archive's flags are 1, -1 and 0 in
/// NAMElim. VizieR's are < and > in l_NAME.
std::optional<std::size_t> limit_flag_of(const Table& table, std::size_t index);

/// A column that the rows were cut on, and that ranks them as this one does or in reverse, as does
/// the same quantity in other units.
std::optional<std::size_t> cut_twin_of(const Table& table, std::size_t index);

/// Skips and counts the rows with a blank. Throws InputError for text in any other.
Rows complete_rows(const Table& table, const std::vector<std::size_t>& columns);

}  // namespace kilochain
