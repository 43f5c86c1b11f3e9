// Per-chain state as a structure of arrays, with the chain index fastest.
#pragma once

#include "kernels/real_scalar.hpp"

namespace kilochain::kernels {

/// One chain's column of a Matrix, or the adjacent columns of a pack.
template <class Real>
struct Vector {
  double* data;
  long stride;

  KILOCHAIN_FN Real operator[](int row) const { return load<Real>(data + row * stride); }
  KILOCHAIN_FN void set(int row, Real value) const { store(data + row * stride, value); }
  KILOCHAIN_FN void add(int row, Real value) const { set(row, (*this)[row] + value); }
  KILOCHAIN_FN double in_lane(int row, int lane) const { return data[row * stride + lane]; }
  KILOCHAIN_FN Vector from(int row) const { return {data + row * stride, stride}; }
};

template <class Real>
KILOCHAIN_FN Real dot(Vector<Real> a, Vector<Real> b, int rows) {
  Real sum(0);
  for (int i = 0; i < rows; ++i) {
    sum += a[i] * b[i];
  }
  return sum;
}

/// Memory on the device; it owns nothing.
struct Matrix {
  double* data;
  long stride;

  template <class Real>
  KILOCHAIN_FN Vector<Real> of(int chain) const {
    return {data + chain, stride};
  }
  KILOCHAIN_FN Matrix from(long row) const { return {data + row * stride, stride}; }
};

/// The rows of a matrix that holds a position with its density.
struct PointRows {
  static constexpr int log_prior = 0;
  static constexpr int log_likelihood = 1;
  static constexpr int labelling = 2;  ///< an index into Folding's tables
  static constexpr int position = 3;

  int dimension;

  KILOCHAIN_FN int prior_gradient() const { return position + dimension; }
  KILOCHAIN_FN int likelihood_gradient() const { return position + 2 * dimension; }
  KILOCHAIN_FN int size() const { return position + 3 * dimension; }
};

}  // namespace kilochain::kernels
