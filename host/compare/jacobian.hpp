// The change of variables from what a model observes back to the table's column.
#pragma once

#include <optional>
#include <vector>

#include "host/model/table_model.hpp"

namespace kilochain::model {

/// The columns whose cells in the same row `value` reads, ascending. Statistics such as mean(x)
/// count as constants.
std::vector<int> columns_read(Expr value);

/// ln |d value / d column| in each used row. Nothing unless `value` is monotone over the column's
/// range, with a finite slope other than zero in every row.
std::optional<Eigen::ArrayXd> log_slopes(TableModel& model, Expr value, int column);

}  // namespace kilochain::model
