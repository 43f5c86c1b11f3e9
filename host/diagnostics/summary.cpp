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

Ordering order_of(std::span<const double> draws) {
  return order_draws(draws, as_array(draws).minCoeff(), as_array(draws).maxCoeff());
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
SplitChains split(std::span<const double> draws, DrawShape shape) {
  const Eigen::Index half = shape.draws / 2;
  SplitChains chains(2 * Eigen::Index{shape.chains}, half);
  for (Eigen::Index step = 0; step < half; ++step) {
    for (Eigen::Index chain = 0; chain < shape.chains; ++chain) {
      chains(2 * chain, step) = draws[chain * shape.draws + step];
      chains(2 * chain + 1, step) = draws[(chain + 1) * shape.draws - half + step];
    }
  }
  return chains;
}

/// Puts back the draws that split() left out.
std::vector<double> with_middle_draws(std::span<const double> sorted, std::span<const double> draws,
                                      DrawShape shape) {
  std::vector<double> middles(shape.chains);
  for (std::size_t chain = 0; chain < middles.size(); ++chain) {
    middles[chain] = draws[chain * shape.draws + shape.draws / 2];
  }
  std::ranges::sort(middles);
  std::vector<double> all(draws.size());
  std::ranges::merge(sorted, middles, all.begin());
  return all;
}

double centre_and_count(SplitChains& chains) {
  const ChainMoments moments = centre(chains);
  return effective_size(chains, moments);
}

/// The lesser effective size of the indicators of lying at or below the 5% and 95% quantiles.
double tail_size(const SplitChains& chains, std::span<const double> sorted) {
  SplitChains indicator(chains.rows(), chains.cols());
  const auto size_below = [&](double limit) {
    const double* from = chains.data();
    const std::span<double> to = as_span(indicator);
#pragma omp simd
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = from[i] <= limit ? 1 : 0;
    return centre_and_count(indicator);
  };
  return std::min(size_below(quantile(sorted, tail_probability)),
                  size_below(quantile(sorted, 1 - tail_probability)));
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

Summariser::Summariser(DrawShape shape) : shape_(shape), scores_(split_count(shape)) {}

Summary Summariser::operator()(std::span<const double> draws) const {
  if (draws.size() != static_cast<std::size_t>(shape_.chains) * shape_.draws) {
    throw std::invalid_argument("the number of draws does not match the chains' shape");
  }
  if (draws.empty() || shape_.draws < shortest_chain || !all_finite(draws)) {
    return {estimate_of(draws), no_diagnostics};
  }
  SplitChains chains = split(draws, shape_);
  Ordering order = order_of(as_span(chains));
  std::vector<double> merged;
  if (shape_.draws % 2 == 1) merged = with_middle_draws(order.values, draws, shape_);
  const std::span<const double> sorted = merged.empty() ? order.values : merged;

  Summary summary{estimate_of_sorted(sorted), no_diagnostics};
  if (order.values.front() == order.values.back()) return summary;
  Diagnostics& diagnostics = summary.diagnostics;
  diagnostics.ess_tail = tail_size(chains, sorted);

  // From here on, each transformation of the draws overwrites the one before.
  chains = Offsets(sorted).of(chains);
  diagnostics.mcse = summary.estimate.sd / std::sqrt(centre_and_count(chains));

  scores_.assign(order, as_span(chains));
  const ChainMoments bulk = centre(chains);
  diagnostics.ess_bulk = effective_size(chains, bulk);

  scores_.assign(fold_about_median(std::move(order)), as_span(chains));
  compare_chains(bulk, centre(chains), shape_, diagnostics);
  return summary;
}

Estimate estimate_of(std::span<const double> draws) {
  if (!draws.empty() && all_finite(draws)) return estimate_of_sorted(order_of(draws).values);
  Estimate estimate{undefined, undefined};
  estimate.quantiles.fill(undefined);
  return estimate;
}

}  // namespace kilochain
