#include "host/histogram/bin_score.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace kilochain::histogram {
namespace {

/// This many values are compared with an edge at once, without a branch.
constexpr std::size_t window = 16;
constexpr std::size_t tabled_counts = 4096;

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

/// Moving the edges can gain about what halving every bin would. For halves that hold a and b, that
/// is from 1 to 2 log 2 times s = (a - b)^2 / 2 (a + b). Noise alone gives s a mean of 1/2, so the
/// rest is structure. Noise also moves the score, with an sd under sqrt(sum s^2); five are allowed.
double BinScorer::headroom(std::size_t bins) const {
  constexpr double noisiest_split = 8;
  const double width = 1 / static_cast<double>(bins);
  double structure = 0;
  double variance = 0;
  for_each_occupied(bins, [&](double bin, std::size_t first, std::size_t end) {
    if (first == end) return;
    const auto count = static_cast<double>(end - first);
    const auto lower = static_cast<double>(std::max(rank((bin + 0.5) * width), first) - first);
    const double split = (2 * lower - count) * (2 * lower - count) / (2 * count);
    structure += split - 0.5;
    variance += std::min(split * split, noisiest_split * noisiest_split);
  });
  return 2 * std::numbers::ln2 * std::max(structure, 0.0) + 5 * std::sqrt(variance);
}

}  // namespace kilochain::histogram
