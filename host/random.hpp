// Random numbers for the host: Philox under the run's seed, in streams that no kernel uses.
#pragma once

#include <Random123/philox.h>

#include <cstdint>
#include <limits>
#include <random>

namespace kilochain {

/// Each purpose has a stream, so that a change in one leaves the others' numbers alone.
enum class Stream : std::uint8_t {
  search = 1,
  tempering,
  adaptation,
  evidence,
  labels,
  checks,
  row_labels,
  prior,
  prior_predictive,
  posterior_predictive
};

class RandomEngine {
 public:
  using result_type = std::uint64_t;

  /// Work that is shared among threads gives each of its parts a number, under 2^56.
  RandomEngine(std::uint64_t seed, Stream stream, std::uint64_t part = 0)
      : counter_{{0, part << 8U | static_cast<std::uint64_t>(stream)}}, key_{{seed}} {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() {
    ++counter_[0];
    return r123::Philox2x64()(counter_, key_)[0];
  }

  /// In (0, 1).
  double uniform() { return (static_cast<double>((*this)() >> 12U) + 0.5) * 0x1p-52; }
  double normal() { return normal_(*this); }
  /// From 0 to count - 1.
  long index(long count) { return std::uniform_int_distribution<long>(0, count - 1)(*this); }

 private:
  r123::Philox2x64::ctr_type counter_;
  r123::Philox2x64::key_type key_;
  std::normal_distribution<double> normal_;
};

}  // namespace kilochain
