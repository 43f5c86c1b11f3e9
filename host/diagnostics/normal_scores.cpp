// The table of normal scores, from a few hundred exact quantiles and Taylor series between them.
#include "host/diagnostics/normal_scores.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <numeric>

namespace kilochain {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// Fills `scores` with Phi^-1 at probabilities `spacing` apart and centred on p. With
/// z = Phi^-1(p) and u = h / phi(z), repeated use of dz/dp = 1 / phi(z) gives
///   Phi^-1(p + h) = z + u + z u^2/2 + (1 + 2z^2) u^3/6 + z (7 + 6z^2) u^4/24
///                   + (7 + 46z^2 + 24z^4) u^5/120,
/// with an error below (h/p)^6 / 6 for p <= 1/2.
void expand_about(double p, double spacing, std::span<double> scores) {
  using std::numbers::sqrt2;
  const double z = -sqrt2 * boost::math::erfc_inv(2 * p, InDouble());
  const double zz = z * z;
  const double step = spacing * sqrt2 / std::numbers::inv_sqrtpi * std::exp(zz / 2);
  const double c3 = (1 + 2 * zz) / 6;
  const double c4 = z * (7 + 6 * zz) / 24;
  const double c5 = (7 + zz * (46 + 24 * zz)) / 120;
  const auto count = static_cast<int>(scores.size());
  const double middle = (count - 1) / 2.0;
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    const double u = (i - middle) * step;
    scores[i] = z + u * (1 + u * (z / 2 + u * (c3 + u * (c4 + u * c5))));
  }
}

}  // namespace

NormalScores::NormalScores(std::size_t count)
    : table_(2 * count), of_tie_(count), distances_(count + 2) {
  const double spacing = 0.5 / (static_cast<double>(count) + 0.25);
  for (std::size_t first = 0; first + 1 < count;) {
    const std::size_t length = std::min(1 + first / 16, count - 1 - first);  // keeps h/p below 1/32
    const double centre = static_cast<double>(2 * first + length - 1) / 2;
    expand_about((centre + 1.25) * spacing, spacing, std::span(table_).subspan(first, length));
    first += length;
  }
  for (std::size_t i = 0; i + 1 < count; ++i) table_[2 * count - 2 - i] = -table_[i];
}

void NormalScores::of_values(const Ordering& order, std::span<double> scores) {
  const auto starts = order.tie_starts();
  for (std::size_t tie = 0; tie + 1 < starts.size(); ++tie)
    of_tie_[tie] = score(starts[tie], starts[tie + 1] - starts[tie]);
  spread(order, scores);
}

// The distances fall to the middle and rise again, so a merge outwards from there ranks them. They
// are compared by their bits, which keep their order and are sooner at hand for the next step.
void NormalScores::of_distances(const Ordering& order, std::span<double> scores) {
  const auto values = order.values();
  const auto starts = order.tie_starts();
  const auto ties = std::ssize(starts) - 1;
  const std::size_t half = values.size() / 2;
  const double median = std::midpoint(values[half - 1], values[half]);
  std::uint64_t* distance = distances_.data() + 1;
  for (std::ptrdiff_t tie = 0; tie < ties; ++tie)
    distance[tie] = std::bit_cast<std::uint64_t>(std::abs(values[starts[tie]] - median));
  distance[-1] = distance[ties] = std::numeric_limits<std::uint64_t>::max();

  std::ptrdiff_t right = std::ranges::lower_bound(starts, half) - starts.begin();
  for (std::ptrdiff_t left = right - 1; right - left <= ties;) {
    const std::size_t nearer = starts[right] - starts[left + 1];
    if (distance[left] == distance[right]) [[unlikely]] {
      of_tie_[left] = of_tie_[right] = score(nearer, starts[right + 1] - starts[left] - nearer);
      --left;
      ++right;
    } else {
      const auto goes_left = static_cast<std::ptrdiff_t>(distance[left] < distance[right]);
      const std::ptrdiff_t tie = right - (right - left) * goes_left;
      of_tie_[tie] = score(nearer, starts[tie + 1] - starts[tie]);
      left -= goes_left;
      right += 1 - goes_left;
    }
  }
  spread(order, scores);
}

void NormalScores::spread(const Ordering& order, std::span<double> scores) const {
  std::ranges::transform(order.tie_of_draw(), scores.begin(),
                         [&](std::uint32_t tie) { return of_tie_[tie]; });
}

}  // namespace kilochain
