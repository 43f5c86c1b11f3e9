// A radix sort of the draws' rounded positions in their range, finished by comparisons.
#include "host/diagnostics/ordering.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>

namespace kilochain {
namespace {

using Integers = std::vector<std::uint32_t>;

constexpr int digit_bits = 10;
constexpr std::uint32_t digit_values = 1U << digit_bits;

/// Enough digits that few unequal draws share a key.
int digits_for(std::size_t count) { return count <= (1U << 15) ? 2 : 3; }

/// Keys that never fall as the draw rises. Halving keeps the widest range finite.
Integers rounded_keys(std::span<const double> draws, double low, double high, int digits) {
  const double last_key = std::ldexp(1.0, digits * digit_bits) - 1;
  const double keys_per_half_unit =
      std::min(last_key / (high / 2 - low / 2), std::numeric_limits<double>::max());
  Integers keys(draws.size());
#pragma omp simd
  for (std::size_t i = 0; i < draws.size(); ++i) {
    keys[i] = static_cast<std::int32_t>((draws[i] / 2 - low / 2) * keys_per_half_unit);
  }
  return keys;
}

/// The places in order of their keys, by a stable counting sort on each digit from the lowest.
Integers radix_order(const Integers& keys, int digits) {
  Integers places(keys.size());
  Integers next(keys.size());
  std::iota(places.begin(), places.end(), 0U);
  for (int shift = 0; shift < digits * digit_bits; shift += digit_bits) {
    const auto digit = [shift](std::uint32_t key) { return (key >> shift) % digit_values; };
    std::array<std::uint32_t, digit_values> starts{};
    for (const std::uint32_t key : keys) ++starts[digit(key)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const std::uint32_t place : places) next[starts[digit(keys[place])]++] = place;
    places.swap(next);
  }
  return places;
}

/// Only draws that share a key can still be out of order.
void sort_shared_keys(std::span<const double> draws, const Integers& keys, Ordering& order) {
  auto& [values, places] = order;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i - 1] <= values[i]) continue;
    const std::uint32_t key = keys[places[i]];
    std::size_t first = i;
    while (first > 0 && keys[places[first - 1]] == key) --first;
    while (i + 1 < values.size() && keys[places[i + 1]] == key) ++i;
    std::sort(&places[first], &places[i] + 1,
              [draws](std::uint32_t a, std::uint32_t b) { return draws[a] < draws[b]; });
    for (std::size_t j = first; j <= i; ++j) values[j] = draws[places[j]];
  }
}

}  // namespace

Ordering order_draws(std::span<const double> draws, double low, double high) {
  const int digits = digits_for(draws.size());
  const Integers keys = rounded_keys(draws, low, high, digits);
  Ordering order;
  order.places = radix_order(keys, digits);
  order.values.resize(draws.size());
  for (std::size_t i = 0; i < draws.size(); ++i) order.values[i] = draws[order.places[i]];
  sort_shared_keys(draws, keys, order);
  return order;
}

// The distances fall to the middle and rise again, so a merge of the halves sorts them. Merging
// from the middle and from the ends at once gives the processor two independent chains of work.
Ordering fold_about_median(Ordering sorted) {
  std::vector<double>& distance = sorted.values;
  const std::size_t count = distance.size();
  const std::size_t half = count / 2;
  const double median = std::midpoint(distance[half - 1], distance[half]);
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) distance[i] = std::abs(distance[i] - median);

  Ordering folded{std::vector<double>(count), Integers(count)};
  const auto take = [&](std::size_t rank, std::size_t left, std::size_t right, bool from_left) {
    const std::size_t from = right - (right - left) * from_left;
    folded.values[rank] = distance[from];
    folded.places[rank] = sorted.places[from];
  };
  for (std::size_t step = 0, near_left = half - 1, far_left = 0; step < half; ++step) {
    const std::size_t near_right = near_left + step + 1;
    const std::size_t far_right = far_left + count - 1 - step;
    const bool left_is_nearest = distance[near_left] < distance[near_right];
    const bool left_is_farthest = distance[far_left] >= distance[far_right];
    take(step, near_left, near_right, left_is_nearest);
    take(count - 1 - step, far_left, far_right, left_is_farthest);
    near_left -= left_is_nearest;
    far_left += left_is_farthest;
  }
  return folded;
}

double quantile(std::span<const double> sorted, double probability) {
  double whole = 0;
  const double fraction = std::modf(static_cast<double>(sorted.size() - 1) * probability, &whole);
  const auto below = static_cast<std::size_t>(whole);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], fraction);
}

}  // namespace kilochain
