// Finds the columns that a command names, and the rows in which they all hold numbers.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kilochain/result.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

/// Throws InputError, with a suggestion, if there is no such column.
std::size_t column_named(const Table& table, const std::string& name);

/// Skips and counts the rows with a blank. Throws InputError for text in any other.
Rows complete_rows(const Table& table, const std::vector<std::size_t>& columns);

}  // namespace kilochain
