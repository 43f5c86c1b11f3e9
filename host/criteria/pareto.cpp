// Fits and replaces the upper tail of importance ratios.
#include "host/criteria/pareto.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <limits>
#include <vector>

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

/// Ratios that differ by less than this share differ by rounding.
constexpr double flat_tail = 1e-10;

/// The distribution function is 1 - (1 + shape x / scale)^(-1 / shape).
struct Pareto {
  double shape;
  double scale;

  double quantile(double p) const { return scale * std::expm1(-shape * std::log1p(-p)) / shape; }
};

/// For each b, the mean of ln(1 - b x), with one logarithm for as many factors as cannot overflow.
/// `x` ascends, and each factor is under 1e150.
ArrayXd mean_log_factors(const ArrayXd& b, const ArrayXd& x) {
  const double reach = (1 - b * x(x.size() - 1)).log().abs().maxCoeff();
  const auto run = static_cast<Index>(std::fmin(std::fmax(700 / reach, 1), 1e6));
  ArrayXd total = ArrayXd::Zero(b.size());
  ArrayXd product(b.size());
  for (Index first = 0; first < x.size(); first += run) {
    product = 1;
    for (const double value : x.segment(first, std::min(run, x.size() - first)))
      product *= 1 - b * value;
    total += product.log();
  }
  return total / static_cast<double>(x.size());
}

/// Zhang and Stephens (2009): the mean of b = -shape / scale under the profile likelihood, on a
/// grid of its prior's quantiles. The shape is then pulled towards 0.5 with the weight of ten
/// points. `x` ascends, within [0, 1].
Pareto fit_pareto(const ArrayXd& x) {
  const auto n = static_cast<double>(x.size());
  const double quartile = std::max(x(std::lround(n / 4) - 1), 1e-140);
  const auto points = static_cast<Index>(30 + std::sqrt(n));
  const ArrayXd levels = ArrayXd::LinSpaced(points, 0.5, static_cast<double>(points) - 0.5) /
                         static_cast<double>(points);
  const ArrayXd b = 1 / x(x.size() - 1) + (1 - 1 / levels.sqrt()) / (3 * quartile);
  const ArrayXd shapes = mean_log_factors(b, x);
  const ArrayXd heights = n * ((-b / shapes).log() - shapes - 1);
  const ArrayXd profile = heights.isFinite().select(heights, std::numeric_limits<double>::lowest());
  const ArrayXd weights = (profile - profile.maxCoeff()).exp();
  const double mean = (b * weights).sum() / weights.sum();
  const double shape = mean_log_factors(ArrayXd::Constant(1, mean), x)(0);
  return {(n * shape + 5) / (n + 10), -shape / mean};
}

struct Ratio {
  double log;
  Index place;
};

/// The `count` largest, the least of them first. A sample of the values sets a level that nearly
/// always enough pass, and so spares sorting the rest.
std::vector<Ratio> largest_of(const ArrayXd& values, Index count) {
  constexpr Index stride = 8;
  ArrayXd sample = values(Eigen::seq(0, Eigen::last, stride));
  const double expected = static_cast<double>(count) / stride;
  const Index rank =
      std::min(static_cast<Index>(expected + 2.5 * std::sqrt(expected)), sample.size() - 1);
  std::nth_element(sample.data(), sample.data() + rank, sample.data() + sample.size(),
                   std::greater());
  const Index passing = (values >= sample(rank)).count();
  const double level = passing >= count ? sample(rank) : values.minCoeff();
  std::vector<Ratio> largest((passing >= count ? passing : values.size()) + 1);
  std::size_t found = 0;
  for (Index i = 0; i < values.size(); ++i) {
    largest[found] = {values(i), i};
    found += values(i) >= level ? 1 : 0;
  }
  largest.pop_back();
  boost::sort::pdqsort_branchless(largest.begin(), largest.end(),
                                  [](const Ratio& a, const Ratio& b) { return a.log < b.log; });
  largest.erase(largest.begin(), largest.end() - count);
  return largest;
}

}  // namespace

double smooth_log_ratios(ArrayXd& log_ratios) {
  const auto draws = static_cast<double>(log_ratios.size());
  const double length = std::ceil(std::min(draws / 5, 3 * std::sqrt(draws)));
  log_ratios -= log_ratios.maxCoeff();
  std::vector<Ratio> tail = largest_of(log_ratios, static_cast<Index>(length) + 1);
  const double log_cutoff = tail.front().log;
  if (log_cutoff > -flat_tail) return 0;
  // Rejected moves repeat draws, and those that tie with the cutoff are no part of the tail.
  tail.erase(tail.begin(), std::ranges::upper_bound(tail, log_cutoff, {}, &Ratio::log));
  if (tail.size() < 5) return std::numeric_limits<double>::infinity();

  const double cutoff = std::exp(log_cutoff);
  ArrayXd largest(std::ssize(tail));
  std::ranges::transform(tail, largest.begin(), &Ratio::log);
  const Pareto fitted = fit_pareto((largest.exp() - cutoff).max(0));
  if (!std::isfinite(fitted.shape)) return std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < tail.size(); ++i) {
    const double p = (static_cast<double>(i) + 0.5) / static_cast<double>(tail.size());
    log_ratios(tail[i].place) = std::min(std::log(cutoff + fitted.quantile(p)), 0.0);
  }
  return fitted.shape;
}

double pareto_k_limit(Index draws) {
  return std::min(1 - 1 / std::log10(static_cast<double>(draws)), 0.7);
}

}  // namespace kilochain
