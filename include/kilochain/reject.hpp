// Rejection sampling from one of the model language's distributions, by way of another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kilochain/fit.hpp"

namespace kilochain {

inline constexpr std::uint64_t max_rejection_tries = 10'000'000'000'000;

struct RejectRequest {
  std::string target;    ///< as in "beta(4, 1)"
  std::string proposal;  ///< as in "uniform(0, 1)"
  /// On the target's density over the proposal's. The least valid one is the default.
  std::optional<double> bound{};
  std::uint64_t tries = 20'000;
  std::size_t keep = 1'000'000;  ///< the most accepted draws to return
};

/// Densities over the bulk of the target and its surroundings. For a discrete target they are
/// probabilities, at whole numbers.
struct RejectionCurves {
  std::vector<double> x;
  std::vector<double> target;
  std::vector<double> envelope;  ///< the proposal's, times the bound
};

struct Rejection {
  std::string target;
  std::string proposal;
  bool discrete = false;
  std::uint64_t tries = 0;  ///< fewer than were asked for after an interruption
  std::uint64_t accepted = 0;
  double bound = 0;
  double least_bound = 0;
  double mean = 0;            ///< of all the accepted draws; NaN if there is none
  double sd = 0;              ///< NaN if there are fewer than two
  std::vector<double> draws;  ///< the first of them; any leading part is a fair sample
  RejectionCurves curves;
  std::string device;
  std::uint64_t seed = 0;
  bool interrupted = false;
  std::vector<std::string> warnings;
  Seconds seconds;

  /// Whether the run finished, with enough draws for a mean and an sd.
  bool trustworthy() const { return !interrupted && accepted >= 2; }
};

/// Uses the seed, device, threads and progress of `options`. Throws InputError for a bad request: a
/// bound that is too small, a ratio that has none, or a proposal that misses part of the target.
Rejection reject(const RejectRequest& request, const Options& options = {});

/// What the command prints with --json, and without it.
std::string reject_json(const Rejection& result);
std::string reject_text(const Rejection& result);

}  // namespace kilochain
