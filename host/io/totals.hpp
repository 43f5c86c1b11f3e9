// A spreadsheet's closing row of sums or means, which would pass for one more measurement.
#pragma once

#include <string>
#include <vector>

#include "host/io/cells.hpp"

namespace kilochain::io {

/// Whether any of the first rows is a word such as "Total" or "Average".
bool has_total_label(const Cells& cells, std::size_t rows);

/// Throws InputError if the last row, whose cells are given, has such a label where no other row
/// has, or holds the sum of a loaded column.
void refuse_totals(const Table& table, const std::vector<std::string>& last_row);

}  // namespace kilochain::io
