// The mixture likelihood, with labels summed out and no logarithm per row.
#pragma once

#include "kernels/functions.hpp"

namespace kilochain::kernels {

/// One row under a mixture whose component k has weighted density 2^level[k].
/// The row's density is 2^peak * (1 + excess), with excess in [0, Count - 1].
template <class Row, int Count>
struct MixtureRow {
  Row peak;
  Row excess;
  Row share[Count];  ///< each component's probability, which is also d log2(density) / d level

  KILOCHAIN_FN explicit MixtureRow(const Row (&level)[Count]) : peak(level[0]) {
    KILOCHAIN_UNROLL for (int k = 1; k < Count; ++k) { peak = fast_max(peak, level[k]); }
    if constexpr (Count == 2) {
      // The larger term is 1, which saves one of the two exponentials.
      const Row gap = level[1] - level[0];
      excess = fast_exp2(negative_magnitude(gap));
      const Row major = fast_reciprocal(Row(1) + excess);
      const Row minor = excess * major;
      const auto first_leads = gap < Row(0);
      share[0] = select(first_leads, major, minor);
      share[1] = select(first_leads, minor, major);
    } else {
      Row sum(0);
      KILOCHAIN_UNROLL for (int k = 0; k < Count; ++k) {
        share[k] = fast_exp2(level[k] - peak);
        sum = k == 0 ? share[k] : sum + share[k];
      }
      excess = sum - Row(1);
      const Row scale = fast_reciprocal(sum);
      KILOCHAIN_UNROLL for (int k = 0; k < Count; ++k) { share[k] *= scale; }
    }
  }

  KILOCHAIN_FN Row log2_density() const {
    return peak + log(Row(1) + excess) * splat<Row>(1 / ln2);
  }
};

/// Adds up log2 densities as sum(peak) + log2(product(1 + excess)). The product of n rows is at
/// most Count^n, so in float32 a segment may hold 126 / log2(Count) of them.
template <class Row>
struct MixtureSum {
  Row peaks = Row(0);
  Row product = Row(1);

  template <int Count>
  KILOCHAIN_FN void operator+=(const MixtureRow<Row, Count>& row) {
    peaks += row.peak;
    product += product * row.excess;
  }

  template <class Real>
  KILOCHAIN_FN Real total() const {
    return convert<Real>(peaks) + convert<Real>(log(product)) * Real(1 / ln2);
  }
};

/// Adds up any other term of the row loop.
template <class Row>
struct PlainSum {
  Row sum = Row(0);

  KILOCHAIN_FN void operator+=(Row term) { sum += term; }

  template <class Real>
  KILOCHAIN_FN Real total() const {
    return convert<Real>(sum);
  }
};

}  // namespace kilochain::kernels
