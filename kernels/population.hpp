// Steps across a population, on Thrust: the same code runs on the GPU and, sequentially, on the
// host. Sums go by fixed blocks and weights are integers, so no result depends on the schedule.
#pragma once

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/tabulate.h>

#include "kernels/stages.hpp"

namespace kilochain::kernels {

/// likelihood^rise, relative to the island's largest, in units of 2^-32. Zero if not finite.
struct IntegerWeight {
  Resampling step;

  KILOCHAIN_FN unsigned long long operator()(long chain) const {
    const Vector<double> point = step.chains.current.of<double>(static_cast<int>(chain));
    const double* island = step.islands + 3 * (chain / step.island_size);
    const double log_likelihood = point[PointRows::log_likelihood];
    if (!is_finite(log_likelihood + point[PointRows::log_prior])) {
      return 0;
    }
    return static_cast<unsigned long long>(0x1p32 * exp(island[0] * (log_likelihood - island[1])));
  }
};

/// Systematic resampling within the chain's island, from `current` to `trial`.
struct CopyAncestor {
  Resampling step;

  KILOCHAIN_FN void operator()(int chain) const {
    const int island = chain / step.island_size;
    const int first = island * step.island_size;
    const unsigned long long* begin = step.cumulative + first;
    const unsigned long long* last = begin + step.island_size - 1;
    const unsigned long long before = first == 0 ? 0 : begin[-1];
    const double place = (chain - first + step.islands[3 * island + 2]) / step.island_size;
    const auto offset =
        static_cast<unsigned long long>(place * static_cast<double>(*last - before));
    const auto ancestor = thrust::upper_bound(thrust::seq, begin, last, before + offset) - begin;

    const Vector<double> from = step.chains.current.of<double>(first + static_cast<int>(ancestor));
    for (int row = 0; row < PointRows{step.chains.dimension}.size(); ++row) {
      step.chains.trial.of<double>(chain).set(row, from[row]);
    }
  }
};

/// Leaves the resampled particles in `trial`.
template <class Policy>
void resample(const Policy& policy, const Resampling& step) {
  unsigned long long* end = step.cumulative + step.chains.count;
  thrust::tabulate(policy, step.cumulative, end, IntegerWeight{step});
  thrust::inclusive_scan(policy, step.cumulative, end, step.cumulative);
  thrust::for_each_n(policy, thrust::counting_iterator<int>(0), step.chains.count,
                     CopyAncestor{step});
}

/// Terms that are not finite are left out, so that one bad chain cannot poison the rest.
struct BlockSum {
  Pooling step;

  KILOCHAIN_FN double operator()(long index) const {
    const double* values =
        step.matrix.from(index / step.blocks).data + index % step.blocks * block_chains;
    double sum = 0;
    for (int i = 0; i < block_chains; ++i) {
      const double term = step.of == Pooling::Of::values ? values[i] : log(fabs(values[i]));
      sum += is_finite(term) ? term : 0;
    }
    return sum;
  }
};

template <class Policy>
void pool(const Policy& policy, const Pooling& step) {
  thrust::tabulate(policy, step.sums, step.sums + static_cast<long>(step.rows) * step.blocks,
                   BlockSum{step});
}

}  // namespace kilochain::kernels
