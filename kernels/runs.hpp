// Groups' values in the row loop. A group's rows are mostly adjacent, so its value is fetched, and
// its sum stored, once for each run of them. Neither outlives a segment.
#pragma once

#include "kernels/matrix.hpp"

namespace kilochain::kernels {

template <class Real, class Row>
struct RunValue {
  Vector<Real> values;
  int group = -1;
  Row value = Row(0);

  KILOCHAIN_FN Row of(int next) {
    if (next != group) {
      group = next;
      value = convert<Row>(values[group]);
    }
    return value;
  }
};

template <class Real, class Row>
struct RunSum {
  Vector<Real> totals;
  double weight;
  int group = -1;
  Row sum = Row(0);

  KILOCHAIN_FN void add(int next, Row term) {
    if (next == group) {
      sum += term;
      return;
    }
    close();
    group = next;
    sum = term;
  }

  KILOCHAIN_FN void close() const {
    if (group >= 0) {
      totals.add(group, Real(weight) * convert<Real>(sum));
    }
  }
};

}  // namespace kilochain::kernels
