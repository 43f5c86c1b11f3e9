// The mixture likelihood, with labels summed out and no logarithm per row.
#pragma once

#include "kernels/functions.hpp"

namespace kilochain::kernels {

/// A row's density under a mixture: 2^peak * (1 + excess).
template <class Row>
struct MixtureRow {
  Row peak;
  Row excess;

  KILOCHAIN_FN Row log2_density() const {
    return peak + log(Row(1) + excess) * splat<Row>(1 / ln2);
  }
};

/// One row under components of which number k has the weighted density 2^level[k].
template <class Row, int Count>
struct Components {
  Row excess;  ///< in [0, Count - 1]
  /// 2^(level[k] - peak). Of two the larger is 1 and the lesser is `excess`, which saves an
  /// exponential, and this holds only level[1] - level[0].
  Row relative[Count == 2 ? 1 : Count];

  KILOCHAIN_FN MixtureRow<Row> weigh(const Row (&level)[Count]) {
    Row peak = level[0];
    KILOCHAIN_UNROLL for (int k = 1; k < Count; ++k) { peak = fast_max(peak, level[k]); }
    if constexpr (Count == 2) {
      Row gap = level[1] - level[0];
      relative[0] = gap;
      excess = fast_exp2(negative_magnitude(gap));
    } else {
      Row sum(0);
      KILOCHAIN_UNROLL for (int k = 0; k < Count; ++k) {
        Row power = fast_exp2(level[k] - peak);
        relative[k] = power;
        sum = k == 0 ? power : sum + power;
      }
      excess = sum - Row(1);
    }
    return {peak, excess};
  }

  /// A component's probability, which is also d log2(density) / d level[k].
  KILOCHAIN_FN Row share(int k) const {
    Row largest = fast_reciprocal(Row(1) + excess);
    if constexpr (Count == 2) {
      const auto first_leads = relative[0] < Row(0);
      Row lesser = excess * largest;
      return k == 0 ? select(first_leads, largest, lesser) : select(first_leads, lesser, largest);
    } else {
      return relative[k] * largest;
    }
  }
};

/// Adds up log2 densities as sum(peak) + log2(product(1 + excess)). The product of n rows is at
/// most Count^n, so in float32 a segment may hold 126 / log2(Count) of them.
template <class Row>
struct MixtureSum {
  Row peaks = Row(0);
  Row product = Row(1);

  KILOCHAIN_FN void operator+=(const MixtureRow<Row>& row) {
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
