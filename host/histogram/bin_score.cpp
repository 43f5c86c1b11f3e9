#include "host/histogram/bin_score.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "kernels/real_simd.hpp"

namespace kilochain::histogram {
namespace {

/// This many values are compared with an edge at once, without a branch.
constexpr std::size_t window = 16;
constexpr std::size_t tabled_counts = 4096;
/// This many values and their index fit in a core's own cache.
constexpr std::size_t cached_values = 16384;
/// Looking up an edge takes as long as passing over this many values.
constexpr std::size_t values_per_lookup = 3;
/// A bin with more values than this is crowded.
constexpr std::size_t crowd = 64;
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
void BinScorer::for_each_occupied(std::size_t bins, Stretch stretch, Visit visit) const {
  const auto count = static_cast<double>(bins);
  const double width = 1 / count;
  double bin = std::max(std::floor(fractions_[stretch.begin] * count) - 1, 0.0);
  for (std::size_t first = rank(bin * width); first < stretch.end; ++bin) {
    // Short runs of empty bins are walked through, so that no lookup waits for the one before.
    if (fractions_[first] > (bin + 4) * width) {
      bin = std::min(std::floor(fractions_[first] * count), count - 1);
    }
    const std::size_t end = bin + 1 < count ? rank((bin + 1) * width) : size_;
    if (first >= stretch.begin) visit(bin, first, end);
    first = end;
  }
}

double BinScorer::most_occupied(std::size_t bins) const {
  const std::size_t step = size_ / 256 + 1;
  double most = 0;
  for (std::size_t at = 0; at < size_; at += step) {
    const double span = fractions_[std::min(at + step, size_ - 1)] - fractions_[at];
    most += std::min(span * static_cast<double>(bins), static_cast<double>(step));
  }
  return most;
}

void BinScorer::sum_by_bins(std::span<Trial> trials) const {
  for (std::size_t begin = 0; begin < size_; begin += cached_values) {
    const Stretch stretch{begin, std::min(begin + cached_values, size_)};
    for (Trial& total : trials) {
      Trial trial = total;
      for_each_occupied(trial.bins, stretch, [&](double, std::size_t first, std::size_t end) {
        trial.score += count_term(end - first);
        trial.occupied += end > first ? 1 : 0;
      });
      total = trial;
    }
  }
}

/// A value with r before it in its bin adds log(r + 1/2). Each SIMD lane holds a count of bins.
void BinScorer::sum_by_values(std::span<Trial> trials) const {
  using Lanes = kernels::Pack<double>;
  constexpr std::size_t factors = 28;  // whose product cannot overflow, for under 1e11 values
  constexpr double under_one = 1 - 0x1p-52;
  std::array<double, kernels::pack_lanes> each{};
  std::ranges::transform(trials, each.begin(), &Trial::bins);
  const auto count = kernels::load<Lanes>(each.data());
  Lanes last_bin = -1.0;
  Lanes factor = 0.0;
  Lanes occupied = 0.0;
  Lanes total = 0.0;
  for (std::size_t first = 0; first < size_; first += factors) {
    Lanes product = 1.0;
    for (std::size_t i = first; i < std::min(first + factors, size_); ++i) {
      const Lanes bin = kernels::floor(count * std::min(fractions_[i], under_one));
      const auto is_new = last_bin < bin;
      factor = kernels::select(is_new, Lanes(0.5), factor + 1.0);
      occupied = kernels::select(is_new, occupied + 1.0, occupied);
      product *= factor;
      last_bin = bin;
    }
    total += kernels::log(product);
  }
  kernels::store(each.data(), total);
  for (std::size_t i = 0; i < trials.size(); ++i) trials[i].score = each[i];
  kernels::store(each.data(), occupied);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i].occupied = static_cast<std::size_t>(each[i]);
  }
}

std::vector<Trial> BinScorer::scores(std::span<const std::size_t> counts) const {
  const auto n = static_cast<double>(size_);
  std::vector<Trial> trials;
  double lookups = 0;
  for (const std::size_t bins : counts) {
    trials.push_back({bins});
    lookups += most_occupied(bins);
  }
  const bool are_many = values_per_lookup * lookups > n;
  if (!are_many) sum_by_bins(trials);
  for (std::size_t first = 0; are_many && first < trials.size(); first += kernels::pack_lanes) {
    const std::size_t lanes = std::min<std::size_t>(kernels::pack_lanes, trials.size() - first);
    sum_by_values(std::span(trials).subspan(first, lanes));
  }
  for (Trial& trial : trials) {
    const auto m = static_cast<double>(trial.bins);
    trial.score += n * std::log(m) + log_gamma(m / 2) - log_gamma(n + m / 2);
    if (trial.bins == 1) trial.score = 0;
    trial.work = are_many ? size_ / (values_per_lookup * trials.size()) : trial.occupied;
  }
  return trials;
}

/// A crowded bin holds a whole step of ranks, and the first such starts within a step of its own.
std::vector<Stretch> BinScorer::crowded_stretches(std::size_t fewest) const {
  constexpr std::size_t step = crowd / 2;
  std::vector<Stretch> stretches;
  for (std::size_t at = 0; at + step < size_; at += step) {
    if ((fractions_[at + step] - fractions_[at]) * static_cast<double>(fewest) > 1) continue;
    const std::size_t begin = at == 0 ? 0 : at + 1 - step;
    if (stretches.empty() || stretches.back().end != begin) stretches.push_back({begin, 0});
    stretches.back().end = at + 1;
  }
  return stretches;
}

/// What each term has over its tangent at `crowd`. The rest is linear in the crowded bins' counts,
/// and so blind to the edges between them.
Trial BinScorer::crowded_part(std::size_t bins, std::span<const Stretch> crowded) const {
  Trial part{bins};
  for (const Stretch& stretch : crowded) {
    for_each_occupied(bins, stretch, [&](double /*bin*/, std::size_t first, std::size_t end) {
      ++part.occupied;
      if (end - first <= crowd) return;
      part.score += count_term(end - first) - count_term(crowd) -
                    static_cast<double>(end - first - crowd) * std::log(double{crowd});
    });
  }
  return part;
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
  for_each_occupied(bins, {0, size_}, [&](double bin, std::size_t first, std::size_t end) {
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
