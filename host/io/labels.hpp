// Columns whose cells name groups, or rows of another table.
#pragma once

#include <cstddef>

#include "kilochain/table.hpp"

namespace kilochain::io {

/// Throws InputError if two cells are one number but may be two labels, as 7 and 007, or 1.1 and
/// 1.10, are. With a `value`, only its cells count.
void check_labels(const Table& table, std::size_t column, std::optional<double> value = {});

}  // namespace kilochain::io
