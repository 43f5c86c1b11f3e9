// What a mixture is asked to describe: its rows, and its columns with their errors and limits.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "host/mixture/column_scale.hpp"
#include "kilochain/mixture.hpp"

namespace kilochain {

/// Its texts are in the model language.
struct SubjectColumn {
  std::size_t index = 0;
  std::string value{};
  std::vector<std::string> errors{};  ///< none, one, or minus and plus
  std::string limit_flag{};           ///< empty unless some used row is a limit
  MixtureRange range{};               ///< in the column's units; infinite where it is open
  ColumnScale scale{};
  bool skews_errors = false;  ///< whether its logarithm gets unequal error bars

  bool is_truncated() const;
};

/// Throws InputError if the request names a column that the table lacks.
void check_column_names(const Table& table, const MixtureRequest& request);

struct Subject {
  /// Throws InputError for a bad column, cell or request.
  Subject(const Table& whole_table, const MixtureRequest& request);

  Table table;  ///< the rows within the requested ranges
  std::vector<SubjectColumn> columns;
  std::vector<std::string> notes;  ///< sentences on what the model makes of the table
};

}  // namespace kilochain
