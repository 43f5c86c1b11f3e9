#include "host/histogram/bin_score.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace kilochain::histogram {
namespace {

/// This many values are compared with an edge at once, without a branch.
constexpr std::size_t window = 16;
constexpr std::size_t tabled_counts = 4096;
/// Each bin is cut into this many, to see what it hides.
constexpr int slices = 8;

/// std::lgamma writes to a global, so threads cannot share it.
double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

}  // namespace

BinScorer::BinScorer(std::span<const double> sorted, double slack)
    : size_(sorted.size()),
      fractions_(size_ + window, std::numeric_limits<double>::infinity()),
      first_above_(size_ + 2),
      count_terms_(std::min(size_ + 1, tabled_counts)) {
  const double range = sorted.back() - sorted.front();
  for (std::size_t i = 0; i < size_; ++i) {
    fractions_[i] = std::min((sorted[i] - sorted.front() + slack) / range, 1.0);
    ++first_above_[static_cast<std::size_t>(fractions_[i] * static_cast<double>(size_)) + 1];
  }
  std::partial_sum(first_above_.begin(), first_above_.end(), first_above_.begin());
  for (std::size_t count = 1; count < count_terms_.size(); ++count) {
    count_terms_[count] = count_terms_[count - 1] + std::log(static_cast<double>(count) - 0.5);
  }
}

std::size_t BinScorer::rank(double fraction) const {
  const auto cell = static_cast<std::size_t>(fraction * static_cast<double>(size_));
  std::size_t first = first_above_[cell];
  for (std::size_t left = first_above_[cell + 1] - first; left > window; left -= left / 2) {
    first += fractions_[first + left / 2 - 1] < fraction ? left / 2 : 0;
  }
  std::size_t below = 0;
  for (std::size_t i = 0; i < window; ++i) below += fractions_[first + i] < fraction ? 1 : 0;
  return first + below;
}

/// log Γ(count + 1/2) - log Γ(1/2), which is zero for an empty bin.
double BinScorer::count_term(std::size_t count) const {
  if (count < count_terms_.size()) return count_terms_[count];
  return log_gamma(static_cast<double>(count) + 0.5) - 0.5 * std::log(std::numbers::pi);
}

template <class Visit>
void BinScorer::for_each_occupied(std::size_t bins, Visit visit) const {
  const auto count = static_cast<double>(bins);
  const double width = 1 / count;
  double bin = 0;
  for (std::size_t first = 0; first < size_; ++bin) {
    // Short runs of empty bins are walked through, so that no lookup waits for the one before.
    if (fractions_[first] > (bin + 4) * width) {
      bin = std::min(std::floor(fractions_[first] * count), count - 1);
    }
    const std::size_t end = bin + 1 < count ? rank((bin + 1) * width) : size_;
    visit(bin, first, end);
    first = end;
  }
}

Trial BinScorer::score(std::size_t bins) const {
  const auto m = static_cast<double>(bins);
  const auto n = static_cast<double>(size_);
  Trial trial{bins};
  if (bins == 1) return trial;
  for_each_occupied(bins, [&](double /*bin*/, std::size_t first, std::size_t end) {
    trial.score += count_term(end - first);
    trial.occupied += end > first ? 1 : 0;
  });
  trial.score += n * std::log(m) + log_gamma(m / 2) - log_gamma(n + m / 2);
  return trial;
}

std::size_t BinScorer::close_pairs(double bin, std::size_t bins, std::size_t first,
                                   std::size_t end) const {
  const double all_slices = static_cast<double>(slices * bins);
  const double first_slice = slices * bin;
  std::size_t pairs = 0;
  if (end - first <= 4 * slices) {
    std::array<std::size_t, slices> counts{};
    for (std::size_t i = first; i < end; ++i) {
      const double slice = std::clamp(fractions_[i] * all_slices - first_slice, 0.0, slices - 1.0);
      pairs += counts[static_cast<std::size_t>(slice)]++;
    }
    return pairs;
  }
  for (int slice = 1; slice <= slices; ++slice) {
    const std::size_t next =
        slice < slices ? std::clamp(rank((first_slice + slice) / all_slices), first, end) : end;
    pairs += (next - first) * (next - first - 1) / 2;
    first = next;
  }
  return pairs;
}

/// No placing of the edges can gain more than the information that lies within the bins, even if
/// they keep time with the data. That is measured by Pearson's chi-squared over each bin's slices,
/// less its mean under noise. By Jensen's inequality, n values with an excess of S hold at most
/// n log(1 + S / n); and as a new bin meets about two old ones, they can gain at most n log 2. Bins
/// of like counts are pooled, so that a spike does not lend its excess to the rest.
double BinScorer::headroom(std::size_t bins) const {
  constexpr double allowed_sds = 4;
  struct Pool {
    double values = 0;
    double excess = 0;
  };
  std::array<Pool, std::numeric_limits<std::size_t>::digits + 1> pools{};
  double variance = 0;
  for_each_occupied(bins, [&](double bin, std::size_t first, std::size_t end) {
    if (end - first < 2) return;
    const auto count = static_cast<double>(end - first);
    const auto pairs = static_cast<double>(close_pairs(bin, bins, first, end));
    Pool& pool = pools[std::bit_width(end - first)];
    pool.values += count;
    pool.excess += 2 * slices * pairs / count - (count - 1);
    variance += 2 * (slices - 1) * (1 - 1 / count);
  });
  double room = allowed_sds * std::sqrt(variance);
  for (const auto& [values, excess] : pools) {
    if (excess > 0) room += values * std::log1p(std::min(excess / values, 1.0));
  }
  return room;
}

double BinScorer::term_between(double low, double high) const {
  return count_term(rank(high) - rank(low));
}

}  // namespace kilochain::histogram
