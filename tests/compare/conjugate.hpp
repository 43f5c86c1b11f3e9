// Normal data with a known sd and a normal prior on the mean, for which every answer is exact.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "kilochain/fit.hpp"

namespace kilochain {

inline std::vector<double> normal_sample(std::size_t count, double mean, double sd,
                                         unsigned seed = 1) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal(mean, sd);
  std::vector<double> sample(count);
  for (double& x : sample) x = normal(random);
  return sample;
}

inline double log_normal(double x, double mean, double variance) {
  return -0.5 * (std::log(2 * std::numbers::pi * variance) + (x - mean) * (x - mean) / variance);
}

struct Conjugate {
  double prior_mean = 0;
  double prior_sd = 1;
  double sd = 1;

  /// Numbers and what is observed are arguments of the compiled code, so all of these share it.
  ModelText text(const std::string& name, const std::string& observed = "x") const {
    return {name, fmt::format("mu ~ normal({}, {})\nobserve {} ~ normal(mu, {})\n", prior_mean,
                              prior_sd, observed, sd)};
  }

  /// The product of each value's predictive density, given those before it.
  double log_evidence(std::span<const double> values) const {
    double mean = prior_mean;
    double variance = prior_sd * prior_sd;
    double total = 0;
    for (const double x : values) {
      total += log_normal(x, mean, variance + sd * sd);
      const double gain = variance / (variance + sd * sd);
      mean += gain * (x - mean);
      variance *= 1 - gain;
    }
    return total;
  }

  double log_left_out(std::vector<double> values, std::size_t index) const {
    const double with = log_evidence(values);
    values.erase(values.begin() + static_cast<std::ptrdiff_t>(index));
    return with - log_evidence(values);
  }

  double max_log_likelihood(std::span<const double> values) const {
    double mean = 0;
    double total = 0;
    for (const double x : values) mean += x / static_cast<double>(values.size());
    for (const double x : values) total += log_normal(x, mean, sd * sd);
    return total;
  }
};

/// A conjugate model for each value of the column g, whose prior is centred on that value.
inline const ModelText grouped_model{"grouped",
                                     "mu[g] ~ normal(g, 1)\nobserve x ~ normal(mu[g], 1)\n"};

}  // namespace kilochain
