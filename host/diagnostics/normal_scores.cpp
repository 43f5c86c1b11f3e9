// The table of normal scores, from a few hundred exact quantiles and Taylor series between them.
#include "host/diagnostics/normal_scores.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numbers>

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

NormalScores::NormalScores(std::size_t count) : table_(count) {
  const double spacing = 0.5 / (static_cast<double>(count) + 0.25);
  for (std::size_t first = 0; first + 1 < count;) {
    const std::size_t length = std::min(1 + first / 16, count - 1 - first);  // keeps h/p below 1/32
    const double centre = static_cast<double>(2 * first + length - 1) / 2;
    expand_about((centre + 1.25) * spacing, spacing, std::span(table_).subspan(first, length));
    first += length;
  }
}

// Rejected moves scatter ties too densely for branch prediction, so both passes use masks.
void NormalScores::assign(const Ordering& order, std::span<double> scores) const {
  const std::vector<double>& values = order.values;
  const auto count = static_cast<std::uint32_t>(values.size());
  const auto all_ones_if = [](bool test) { return 0U - static_cast<std::uint32_t>(test); };
  std::vector<std::uint32_t> first_of_tie(count);
  for (std::uint32_t i = 1, first = 0; i < count; ++i) {
    first = std::max(first, i & all_ones_if(values[i - 1] < values[i]));
    first_of_tie[i] = first;
  }
  for (std::uint32_t i = count, last = count - 1; i-- > 0;) {
    const std::int64_t from_middle = std::int64_t{first_of_tie[i]} + last - (count - 1);
    scores[order.places[i]] =
        std::copysign(table_[count - 1 - std::abs(from_middle)], static_cast<double>(from_middle));
    last = std::min(last, (i - 1) | all_ones_if(first_of_tie[i] != i));
  }
}

}  // namespace kilochain
