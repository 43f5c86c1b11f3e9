// Sorts a quantity's draws once, and reads every summary and diagnostic from that order.
#include "host/diagnostics/summary.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <utility>
#include <vector>

#include "host/diagnostics/chains.hpp"
#include "host/diagnostics/ess.hpp"
#include "host/diagnostics/ordering.hpp"
#include "host/diagnostics/rhat.hpp"

namespace kilochain {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
constexpr Diagnostics no_diagnostics{undefined, undefined, undefined,
                                     undefined, undefined, undefined};
constexpr int shortest_chain = 4;
constexpr double tail_probability = 0.05;

Eigen::Map<const Eigen::ArrayXd> as_array(std::span<const double> values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

std::span<double> as_span(SplitChains& chains) {
  return {chains.data(), static_cast<std::size_t>(chains.size())};
}

/// Zero times an infinity or a NaN is a NaN. Unlike a test of each value, the sum vectorises.
bool all_finite(std::span<const double> draws) { return (as_array(draws) * 0.0).sum() == 0; }

void sort_into(Ordering& order, std::span<const double> draws) {
  order.sort(draws, as_array(draws).minCoeff(), as_array(draws).maxCoeff());
}

/// Offsets from the median, in units of a power of two near the largest magnitude. Sums of these
/// lose nothing to a large mean, and their squares neither overflow nor underflow.
class Offsets {
 public:
  explicit Offsets(std::span<const double> sorted) : median_(sorted[sorted.size() / 2]) {
    const double largest = std::max({-sorted.front(), sorted.back(), 1e-300});
    scale_ = std::ldexp(1.0, -std::min(std::ilogb(largest), 1000));
  }

  template <class Array>
  auto of(const Array& values) const {
    return values * scale_ - median_ * scale_;
  }
  double value_at(double offset) const { return (median_ * scale_ + offset) / scale_; }
  double length_of(double offset) const { return offset / scale_; }

 private:
  double median_;
  double scale_ = 1;
};

Estimate estimate_of_sorted(std::span<const double> sorted) {
  const Offsets offsets(sorted);
  const auto values = as_array(sorted);
  const double mean = offsets.of(values).mean();
  const double squares = (offsets.of(values) - mean).square().sum();
  const double dof = std::max(static_cast<double>(sorted.size()) - 1, 1.0);
  Estimate estimate{offsets.value_at(mean), offsets.length_of(std::sqrt(squares / dof))};
  for (std::size_t i = 0; i < quantile_percents.size(); ++i) {
    estimate.quantiles[i] = quantile(sorted, quantile_percents[i] / 100);
  }
  return estimate;
}

/// A chain of odd length loses its middle draw.
void split(std::span<const double> draws, DrawShape shape, SplitChains& chains) {
  const auto steps = as_array(draws).reshaped(shape.chains, shape.draws);
  chains.topRows(shape.chains) = steps.leftCols(chains.cols());
  chains.bottomRows(shape.chains) = steps.rightCols(chains.cols());
}

/// Puts back the draws that split() left out.
std::vector<double> with_middle_draws(std::span<const double> sorted, std::span<const double> draws,
                                      DrawShape shape) {
  const auto step = draws.subspan(draws.size() / shape.draws * (shape.draws / 2), shape.chains);
  std::vector<double> middles(step.begin(), step.end());
  std::ranges::sort(middles);
  std::vector<double> all(draws.size());
  std::ranges::merge(sorted, middles, all.begin());
  return all;
}

double centre_and_count(SplitChains& chains) {
  const ChainMoments moments = centre(chains);
  return effective_size(chains, moments);
}

/// Each R-hat is the greater of those for location and for scale. The latter is NaN, and ignored,
/// when all draws are equally far from the median.
void compare_chains(const ChainMoments& bulk, const ChainMoments& folded, DrawShape shape,
                    Diagnostics& diagnostics) {
  if (shape.chains < 2) return;
  diagnostics.rhat = std::fmax(rhat(bulk), rhat(folded));
  if (shape.superchains < 2 || shape.chains % shape.superchains != 0) return;
  diagnostics.nested_rhat =
      std::fmax(nested_rhat(bulk, shape.superchains), nested_rhat(folded, shape.superchains));
  diagnostics.nested_p_value = nested_p_value(bulk, shape.superchains);
}

std::size_t split_count(DrawShape shape) {
  const std::int64_t count = std::int64_t{shape.chains} * (shape.draws - shape.draws % 2);
  if (shape.chains < 0 || shape.draws < 0 || count > std::numeric_limits<std::int32_t>::max()) {
    throw std::invalid_argument("a quantity must have between 0 and 2^31 draws");
  }
  return count;
}

}  // namespace

Summariser::Summariser(DrawShape shape)
    : shape_(shape),
      scores_(split_count(shape)),
      chains_(2 * Eigen::Index{shape.chains}, shape.draws / 2),
      transformed_(chains_.rows(), chains_.cols()) {}

/// The lesser effective size of the indicators of lying at or below the 5% and 95% quantiles.
double Summariser::tail_size(std::span<const double> sorted) {
  const auto size_below = [&](double limit) {
    const double* from = chains_.data();
    const std::span<double> to = as_span(transformed_);
#pragma omp simd
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = from[i] <= limit ? 1 : 0;
    return centre_and_count(transformed_);
  };
  return std::min(size_below(quantile(sorted, tail_probability)),
                  size_below(quantile(sorted, 1 - tail_probability)));
}

Summary Summariser::operator()(std::span<const double> draws) {
  if (draws.size() != static_cast<std::size_t>(shape_.chains) * shape_.draws) {
    throw std::invalid_argument("the number of draws does not match the chains' shape");
  }
  if (draws.empty() || shape_.draws < shortest_chain || !all_finite(draws)) {
    return {estimate_of(draws), no_diagnostics};
  }
  split(draws, shape_, chains_);
  sort_into(order_, as_span(chains_));
  std::vector<double> merged;
  if (shape_.draws % 2 == 1) merged = with_middle_draws(order_.values(), draws, shape_);
  const std::span<const double> sorted = merged.empty() ? order_.values() : merged;

  Summary summary{estimate_of_sorted(sorted), no_diagnostics};
  if (order_.values().front() == order_.values().back()) return summary;
  Diagnostics& diagnostics = summary.diagnostics;
  diagnostics.ess_tail = tail_size(sorted);

  transformed_ = Offsets(sorted).of(chains_);
  diagnostics.mcse = summary.estimate.sd / std::sqrt(centre_and_count(transformed_));

  scores_.of_values(order_, as_span(transformed_));
  const ChainMoments bulk = centre(transformed_);
  diagnostics.ess_bulk = effective_size(transformed_, bulk);

  scores_.of_distances(order_, as_span(transformed_));
  compare_chains(bulk, centre(transformed_), shape_, diagnostics);
  return summary;
}

Estimate estimate_of(std::span<const double> draws) {
  if (Ordering order; !draws.empty() && all_finite(draws)) {
    sort_into(order, draws);
    return estimate_of_sorted(order.values());
  }
  Estimate estimate{undefined, undefined};
  estimate.quantiles.fill(undefined);
  return estimate;
}

}  // namespace kilochain
