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

constexpr int place_bits = 32;
constexpr int digit_bits = 11;
constexpr std::uint32_t digit_values = 1U << digit_bits;

/// Enough that few unequal draws share a key.
int key_bits_for(std::size_t count) { return count <= (1U << 16) ? 2 * digit_bits : 31; }

std::uint32_t place_of(std::uint64_t entry) { return static_cast<std::uint32_t>(entry); }
std::uint64_t key_of(std::uint64_t entry) { return entry >> place_bits; }

}  // namespace

void Ordering::sort(std::span<const double> draws, double low, double high) {
  const std::size_t count = draws.size();
  entries_.resize(count);
  values_.resize(count);
  // Keys never fall as the draw rises. Halving keeps the widest range finite.
  const int key_bits = key_bits_for(count);
  const double keys_per_half_unit = std::min((std::ldexp(1.0, key_bits) - 1) / (high / 2 - low / 2),
                                             std::numeric_limits<double>::max());
  std::uint64_t* entries = entries_.data();
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const auto key = static_cast<std::int32_t>((draws[i] / 2 - low / 2) * keys_per_half_unit);
    entries[i] = static_cast<std::uint64_t>(key) << place_bits | i;
  }
  sort_by_keys(key_bits);
  for (std::size_t i = 0; i < count; ++i) values_[i] = draws[place_of(entries_[i])];
  sort_shared_keys(draws);
  find_ties();
}

/// A stable counting sort on each digit from the lowest. Each pass counts the next digit too.
void Ordering::sort_by_keys(int key_bits) {
  spare_.resize(entries_.size());
  std::array<std::uint32_t, digit_values> counts{};
  for (const std::uint64_t entry : entries_) ++counts[key_of(entry) % digit_values];
  for (int shift = place_bits; shift < place_bits + key_bits; shift += digit_bits) {
    std::array<std::uint32_t, digit_values> next;
    std::exclusive_scan(counts.begin(), counts.end(), next.begin(), 0U);
    counts.fill(0);
    std::uint64_t* sorted = spare_.data();
    for (const std::uint64_t entry : entries_) {
      const std::uint64_t digits = entry >> shift;
      sorted[next[digits % digit_values]++] = entry;
      ++counts[digits / digit_values % digit_values];
    }
    entries_.swap(spare_);
  }
}

/// Only draws that share a key can still be out of order.
void Ordering::sort_shared_keys(std::span<const double> draws) {
  const auto draw_of = [draws](std::uint64_t entry) { return draws[place_of(entry)]; };
  for (auto fall = values_.begin();
       (fall = std::is_sorted_until(fall, values_.end())) != values_.end();) {
    const auto found = entries_.begin() + (fall - values_.begin());
    const auto differs = [key = key_of(*found)](std::uint64_t entry) {
      return key_of(entry) != key;
    };
    const auto first = std::find_if(std::reverse_iterator(found), entries_.rend(), differs).base();
    const auto end = std::find_if(found, entries_.end(), differs);
    std::ranges::sort(first, end, {}, draw_of);
    fall = std::transform(first, end, fall - (found - first), draw_of);
  }
}

/// Rejected moves scatter ties too densely for branch prediction, so there is no branch on them.
void Ordering::find_ties() {
  const auto count = static_cast<std::uint32_t>(values_.size());
  starts_.resize(count + 1);
  tie_of_draw_.resize(count);
  std::uint32_t tie = 0;
  for (std::uint32_t i = 1; i < count; ++i) {
    tie_of_draw_[place_of(entries_[i - 1])] = tie;
    starts_[tie + 1] = i;
    tie += static_cast<std::uint32_t>(values_[i - 1] < values_[i]);
  }
  tie_of_draw_[place_of(entries_.back())] = tie;
  starts_[tie + 1] = count;
  ties_ = tie + 1;
}

double quantile(std::span<const double> sorted, double probability) {
  double whole = 0;
  const double fraction = std::modf(static_cast<double>(sorted.size() - 1) * probability, &whole);
  const auto below = static_cast<std::size_t>(whole);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], fraction);
}

}  // namespace kilochain
