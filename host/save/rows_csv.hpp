// The table of results for each row.
#pragma once

#include <functional>
#include <string_view>

#include "kilochain/result.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

/// A line per used row: its index, its cell in the table's first text column, and for a mixture
/// its component probabilities and most probable component. `write` receives the text in pieces.
void write_rows_csv(const Result& result, const Table& table,
                    const std::function<void(std::string_view)>& write);

}  // namespace kilochain
