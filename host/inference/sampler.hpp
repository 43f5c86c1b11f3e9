// Chains that alternate a local move with jumps and nudges, and their pooled adaptation.
#pragma once

#include <optional>

#include "host/inference/draws.hpp"
#include "host/inference/exploration.hpp"
#include "host/inference/nudger.hpp"

namespace kilochain {

class Sampler {
 public:
  Sampler(Target& target, const Exploration& found, const Proposal& proposal, int chains);

  /// Adapts in rounds until nothing improves. Each further call starts from longer rounds.
  void warm_up();
  /// Learns from draws that are about to be discarded, and from their effective sample size.
  void learn_from(const Draws& draws, double ess);

  /// Runs, with the tuning frozen, until `draws` has this many for each chain. False if the caller
  /// stopped it first.
  bool extend(Draws& draws, int per_chain);
  Draws no_draws() const;
  /// Makes every later jump an independent one, which is what the evidence gains by.
  void stop_reflecting() { may_reflect_ = false; }
  /// The work behind each draw of one chain, in rows.
  double work_per_draw() const;
  /// Chains like the sampler's own, not yet placed.
  std::unique_ptr<Population> new_population(int chains) const;

  /// A guess at the effective sample size of each draw.
  double expected_efficiency() const;
  /// The local move; never `automatic`.
  SamplerChoice move() const { return move_; }
  /// The evaluations in one local move.
  int steps_per_move() const;
  /// Queues one for any chains with this sampler's tuning, and returns its evaluations.
  int queue_move(Population& chains) const;
  const Precision& precision() const { return precision_; }
  const Tuning& tuning() const { return tuning_; }
  /// Checks the way rows are summed at some of the draws. If it is too rough there, changes it and
  /// returns false: the draws are then of no use.
  bool confirm_precision(const Draws& draws);

 private:
  /// A little over a quarter turn of a normal's orbit, which is what decorrelates it.
  static constexpr double first_length = 1.8;
  static constexpr int most_leapfrog_steps = 512;
  static constexpr double useless_jumps = 0.02;
  /// A component of more weight than this stands for the whole posterior.
  static constexpr double nearly_all = 0.99;

  /// If so, each jump is worth more than a trajectory and gives a draw, and little needs adapting.
  bool jumps_suffice() const { return is_automatic() && jump_acceptance_ > 0.6 && !jumps_failed_; }
  /// On an orbit's plain of bumps, the steps shrink until trajectories go nowhere.
  bool only_jumps_travel() const {
    return is_automatic() && target_.model().has_periods() && jump_acceptance_ > useless_jumps &&
           tuning_.step_size < first_step_size() / 50;
  }
  /// If so, the jumps after a trajectory are worth a draw of their own.
  bool jumps_refresh() const {
    return thinning_ == 1 && nudgers_.empty() && jump_acceptance_ * jumps_per_iteration() > 1.2;
  }
  /// Whether most jumps are reflections. Those seldom leave their component, so there must be one.
  bool reflects() const;
  bool is_automatic() const { return target_.options().sampler == SamplerChoice::automatic; }
  bool walks() const { return move_ == SamplerChoice::metropolis; }
  int most_steps() const;
  /// One iteration is a local move, some jumps, and perhaps some nudges.
  int jumps_per_iteration() const;
  /// Where jumps suffice. A draw of many parameters can cost more to diagnose than to make.
  int jumps_per_draw() const;
  double first_step_size() const;
  double evaluations_per_iteration() const;
  double draws_per_iteration() const;
  Draws iterate(int iterations);
  double next_step_size(double acceptance, int update) const;
  Draws adapt_step_size(int iterations);
  bool adapt_length(const Draws& draws);
  bool lower_divergences(const Draws& draws);
  double refit(const Draws& draws);
  void refit_skews(const Points& points);
  void remember_states();
  void cover_stuck_chains(const Draws& draws);
  /// To the proposal and the metric.
  void add_component(StudentComponent part);
  void start(const Exploration& found);

  Target& target_;
  SamplerChoice move_;
  const Labellings& labellings_;
  bool has_one_peak_;
  bool may_reflect_;
  std::unique_ptr<Population> chains_;
  Precision precision_;
  Tuning tuning_;
  Proposal fitted_;          ///< the proposal, without its cover
  Evaluated recent_states_;  ///< newest first; kept where there are spokes
  int precision_changes_ = 0;
  int round_ = 0;
  int tree_steps_ = 7;  ///< the mean over the last run of NUTS
  double target_acceptance_ = 0.8;
  double jump_acceptance_ = 0.5;
  bool jumps_failed_ = false;
  std::vector<Nudger> nudgers_;
  int thinning_ = 1;              ///< iterations for each draw, unless jumps suffice
  double length_ = first_length;  ///< of a trajectory, in units of the metric
  /// The slowest coordinate's mean squared move before the length was last doubled.
  std::optional<double> travel_before_;
  bool length_settled_ = false;
  bool adapting_ = true;
};

}  // namespace kilochain
