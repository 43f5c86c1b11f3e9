// Fits and replaces the upper tail of importance ratios.
#include "host/criteria/pareto.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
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

/// The mean of ln(1 - b x), with one logarithm for many factors. Each factor is under 1e150.
double mean_log_factor(double b, const ArrayXd& x) {
  double total = 0;
  double product = 1;
  for (const double value : x) {
    product *= 1 - b * value;
    if (product < 1e-150 || product > 1e150) total += std::log(std::exchange(product, 1));
  }
  return (total + std::log(product)) / static_cast<double>(x.size());
}

/// Zhang and Stephens (2009): the mean of b = -shape / scale under the profile likelihood, on a
/// grid of its prior's quantiles. The shape is then pulled towards 0.5 with the weight of ten
/// points. `x` ascends, within [0, 1].
Pareto fit_pareto(const ArrayXd& x) {
  const auto n = static_cast<double>(x.size());
  const double quartile = std::max(x(std::lround(n / 4) - 1), 1e-140);
  const auto points = static_cast<Index>(30 + std::sqrt(n));
  ArrayXd b(points);
  ArrayXd profile(points);
  for (Index j = 0; j < points; ++j) {
    const double level = (static_cast<double>(j) + 0.5) / static_cast<double>(points);
    b(j) = 1 / x(x.size() - 1) + (1 - 1 / std::sqrt(level)) / (3 * quartile);
    const double shape = mean_log_factor(b(j), x);
    const double height = n * (std::log(-b(j) / shape) - shape - 1);
    profile(j) = std::isfinite(height) ? height : std::numeric_limits<double>::lowest();
  }
  const ArrayXd weights = (profile - profile.maxCoeff()).exp();
  const double mean = (b * weights).sum() / weights.sum();
  const double shape = mean_log_factor(mean, x);
  return {(n * shape + 5) / (n + 10), -shape / mean};
}

/// The value that `count` others lie above, ties aside.
double cutoff_below(ArrayXd values, Index count) {
  double* const end = values.data() + values.size();
  std::nth_element(values.data(), end - count - 1, end);
  return *(end - count - 1);
}

/// The places of the values above the cutoff, smallest first. Rejected moves repeat draws, and
/// those that tie with the cutoff are no part of the tail.
std::vector<Index> tail_of(const ArrayXd& values, double cutoff) {
  std::vector<Index> tail;
  for (Index i = 0; i < values.size(); ++i) {
    if (values(i) > cutoff) tail.push_back(i);
  }
  std::ranges::sort(tail, {}, [&](Index i) { return values(i); });
  return tail;
}

}  // namespace

double smooth_log_ratios(ArrayXd& log_ratios) {
  const auto draws = static_cast<double>(log_ratios.size());
  const double length = std::ceil(std::min(draws / 5, 3 * std::sqrt(draws)));
  log_ratios -= log_ratios.maxCoeff();
  const double log_cutoff = cutoff_below(log_ratios, static_cast<Index>(length));
  if (log_cutoff > -flat_tail) return 0;
  const std::vector<Index> tail = tail_of(log_ratios, log_cutoff);
  if (tail.size() < 5) return std::numeric_limits<double>::infinity();

  const double cutoff = std::exp(log_cutoff);
  const ArrayXd largest = log_ratios(tail);
  const Pareto fitted = fit_pareto((largest.exp() - cutoff).max(0));
  if (!std::isfinite(fitted.shape)) return std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < tail.size(); ++i) {
    const double p = (static_cast<double>(i) + 0.5) / static_cast<double>(tail.size());
    log_ratios(tail[i]) = std::min(std::log(cutoff + fitted.quantile(p)), 0.0);
  }
  return fitted.shape;
}

double pareto_k_limit(Index draws) {
  return std::min(1 - 1 / std::log10(static_cast<double>(draws)), 0.7);
}

}  // namespace kilochain
