// What a stretch of sampling leaves behind.
#pragma once

#include <vector>

#include "host/inference/model.hpp"
#include "kernels/chains.hpp"

namespace kilochain {

/// Chains in one superchain start from the same point, for nested R-hat.
inline constexpr int superchain_count = 8;

/// Kept states, in the folded region: all chains' first draws, then their second, and so on.
struct Draws {
  int chains = 0;
  bool nudged = false;
  Points positions;
  Eigen::VectorXd labellings;
  Eigen::ArrayXd divergent;  ///< 1 for the first state kept after a divergence
  /// log(p / q) of every jump's proposal, reflections aside. These are independent draws from q,
  /// accepted or not.
  Eigen::ArrayXd proposed_log_weights;
  /// log(p / q) of the chains after each of those.
  Eigen::ArrayXd log_weights;

  // Sums over moves of means over chains.
  int trajectories = 0;
  int jumps = 0;
  Eigen::ArrayXd tallies;  ///< the rows of kernels::Tally

  int per_chain() const { return static_cast<int>(positions.rows()) / chains; }
  double acceptance() const { return tallies(kernels::Tally::acceptance) / trajectories; }
  double divergent_share() const { return tallies(kernels::Tally::divergences) / trajectories; }
  double jump_acceptance() const {
    return jumps > 0 ? tallies(kernels::Tally::jump_acceptance) / jumps : 0;
  }
  /// More than this share of divergent trajectories casts doubt on the draws. Where jumps or nudges
  /// do the exploring, a trajectory that meets a spike under a broad mode's metric does no harm.
  double most_divergences() const { return nudged ? 0.1 : jump_acceptance() > 0.6 ? 0.05 : 0.005; }
  void append(std::vector<Draws> more);
  void append(Draws more);
  /// A copy that leaves out the positions.
  Draws without_positions() const;
  /// At most about twice `most` of the positions, taken evenly from every chain.
  Points thinned(Eigen::Index most) const;
};

}  // namespace kilochain
