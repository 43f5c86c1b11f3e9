// Chains that alternate HMC with jumps, and their pooled adaptation.
#pragma once

#include <optional>

#include "host/inference/explore.hpp"

namespace kilochain {

/// Chains in one superchain start from the same point, for nested R-hat.
inline constexpr int superchain_count = 8;

/// Kept states, in the folded region: all chains' first draws, then their second, and so on.
struct Draws {
  int chains = 0;
  Points positions;
  Eigen::VectorXd labellings;
  /// log(p / q) of every jump's proposal. These are independent draws from q, accepted or not.
  Eigen::ArrayXd proposed_log_weights;
  /// log(p / q) of the chains after every jump.
  Eigen::ArrayXd log_weights;

  // Sums over moves of means over chains.
  int trajectories = 0;
  int jumps = 0;
  Eigen::ArrayXd tallies;  ///< the rows of kernels::Tally

  int per_chain() const { return static_cast<int>(positions.rows()) / chains; }
  double hmc_acceptance() const { return tallies(kernels::Tally::hmc_acceptance) / trajectories; }
  double divergent_share() const { return tallies(kernels::Tally::divergences) / trajectories; }
  double jump_acceptance() const {
    return jumps > 0 ? tallies(kernels::Tally::jump_acceptance) / jumps : 0;
  }
  void append(Draws more);
};

class Sampler {
 public:
  Sampler(Target& target, const Exploration& found, const Proposal& proposal, int chains);

  /// Adapts in rounds until nothing improves. Each further call starts from longer rounds.
  void warm_up();
  /// Learns from draws that are about to be discarded.
  void learn_from(const Draws& draws);

  /// Runs, with the tuning frozen, until `draws` has this many for each chain. False if the caller
  /// stopped it first.
  bool extend(Draws& draws, int per_chain);
  Draws no_draws() const;
  /// The work behind each draw of one chain, in rows.
  double work_per_draw() const;
  /// Chains like the sampler's own, not yet placed.
  std::unique_ptr<Population> new_population(int chains) const;

  /// A guess at the effective sample size of each draw.
  double expected_efficiency() const;
  int leapfrog_steps() const;
  const Precision& precision() const { return precision_; }
  const Tuning& tuning() const { return tuning_; }
  /// Checks the way rows are summed at some of the draws. If it is too rough there, changes it and
  /// returns false: the draws are then of no use.
  bool confirm_precision(const Draws& draws);

 private:
  /// One iteration is a trajectory, then this many jumps.
  int jumps_per_iteration() const;
  int jumps_per_draw() const;
  int draws_per_iteration() const;
  Draws iterate(int iterations);
  Draws adapt_step_size(int iterations);
  bool adapt_length(const Draws& draws);
  bool lower_divergences(const Draws& draws);
  double refit(const Draws& draws);
  void start(const Exploration& found);

  Target& target_;
  const Labellings& labellings_;
  std::unique_ptr<Population> chains_;
  Precision precision_;
  Tuning tuning_;
  int precision_changes_ = 0;
  int round_ = 0;
  double target_acceptance_ = 0.8;
  double jump_acceptance_ = 0.5;
  double length_;  ///< of a trajectory, in units of the metric
  /// The slowest coordinate's mean squared move before the length was last doubled.
  std::optional<double> travel_before_;
  bool length_settled_ = false;
  bool adapting_ = true;
};

}  // namespace kilochain
