// Converts between the product's matrices and the plain vectors that tests use.
#pragma once

#include <Eigen/Core>

#include "tests/support/interpreted.hpp"

namespace kilochain::test {

inline Eigen::MatrixXd matrix_of(const std::vector<Numbers>& rows) {
  Eigen::MatrixXd matrix(rows.size(), rows[0].size());
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    for (Eigen::Index j = 0; j < matrix.cols(); ++j) matrix(i, j) = rows[i][j];
  }
  return matrix;
}

template <class Matrix>
std::vector<Numbers> rows_of(const Matrix& matrix) {
  std::vector<Numbers> rows(matrix.rows(), Numbers(matrix.cols()));
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    for (Eigen::Index j = 0; j < matrix.cols(); ++j) rows[i][j] = matrix(i, j);
  }
  return rows;
}

}  // namespace kilochain::test
