// What a table holds, column by column.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kilochain/table.hpp"

namespace kilochain {

struct ColumnSummary {
  std::string name;
  std::string unit = {};
  std::string type = {};  ///< "number", "integer", "boolean", "text" or "blank"
  std::size_t blanks = 0;
  std::size_t text_cells = 0;
  /// The least and the greatest number, as Column::text gives them; empty if there is none.
  std::string least = {};
  std::string greatest = {};
  std::size_t distinct = 0;  ///< for text: how many values it has
  /// For text, the commonest values; for numbers, the first text cell.
  std::vector<std::string> examples = {};
};

struct TableSummary {
  std::string name;
  std::size_t rows = 0;
  Preparation preparation = {};
  std::vector<ColumnSummary> columns = {};  ///< those that are loaded
};

TableSummary columns(const Table& table);

/// What the command prints with --json, and without it.
std::string json_of(const TableSummary& summary);
std::string text_of(const TableSummary& summary);

}  // namespace kilochain
