// Random columns for the tests of histograms.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "kilochain/histogram.hpp"

namespace kilochain::test {

using Numbers = std::vector<double>;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  double uniform() { return std::uniform_real_distribution<>()(engine_); }
  double normal() { return std::normal_distribution<>()(engine_); }
  double cauchy() { return std::cauchy_distribution<>()(engine_); }
  double poisson(double mean) { return std::poisson_distribution<>(mean)(engine_); }

 private:
  std::mt19937_64 engine_;
};

/// value(0), value(1), ...
template <class Value>
Numbers numbers(std::size_t count, const Value& value) {
  Numbers all(count);
  for (std::size_t i = 0; i < count; ++i) all[i] = value(static_cast<double>(i));
  return all;
}

inline Numbers indices(std::size_t count) {
  return numbers(count, [](double i) { return i; });
}

/// How many values each bin holds, by the rule that Histogram::edges states.
inline std::vector<std::uint64_t> recount(const Numbers& values, const Numbers& edges) {
  std::vector<std::uint64_t> counts(edges.size() - 1);
  for (const double value : values) {
    ++counts.at(std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1);
  }
  return counts;
}

inline auto is_refused_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

}  // namespace kilochain::test
