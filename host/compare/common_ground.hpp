// What makes several models' densities comparable: the same rows, and the same variables.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "host/model/row_choice.hpp"
#include "kilochain/fit.hpp"

namespace kilochain {

struct CommonGround {
  Rows rows;                        ///< those that every model can use
  model::RowChoice choice;          ///< which leaves out the others
  std::vector<std::size_t> usable;  ///< how many rows each model could use alone
  /// For each model and used row, what to add to the log density. It is zero where all the models
  /// observe the same values, and otherwise makes the density that of the table's column.
  std::vector<Eigen::ArrayXd> log_jacobians;
  std::vector<double> weights;  ///< of the used rows; empty if they have none
};

/// Throws InputError, with the reason, if the models do not describe the same data.
CommonGround find_common_ground(const Table& table, std::span<const ModelText> texts,
                                const Options& options);

}  // namespace kilochain
