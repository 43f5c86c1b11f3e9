// The one model that these tests fit: the mean of values with unit noise.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

namespace mean {

inline constexpr const char* prior = "mu ~ normal(0, 10)\n";
inline constexpr const char* model = "mu ~ normal(0, 10)\nobserve x ~ normal(mu, 1)\n";

inline std::vector<double> values(int count) {
  std::vector<double> x(count);
  for (int i = 0; i < count; ++i) x[i] = 3 + std::sin(i + count);
  return x;
}

inline double log_likelihood(const std::vector<double>& x, double mu) {
  double sum = 0;
  for (const double value : x)
    sum -= (std::pow(value - mu, 2) + std::log(2 * std::numbers::pi)) / 2;
  return sum;
}

struct Exact {
  double mean = 0;
  double sd = 0;
  double log_evidence = 0;
};

/// The evidence is likelihood times prior over posterior, taken at the posterior's mean.
inline Exact exact(const std::vector<double>& x) {
  const double variance = 1 / (static_cast<double>(x.size()) + 0.01);
  double centre = 0;
  for (const double value : x) centre += variance * value;
  return {centre, std::sqrt(variance),
          log_likelihood(x, centre) - centre * centre / 200 + std::log(variance / 100) / 2};
}

/// Five standard errors of a mean of the 4,000 effective draws that a fit makes, in sds.
inline const double tolerance = 5 / std::sqrt(4000.0);

}  // namespace mean
