// A set of chains resident on a device, and the moves that can be queued for them.
#pragma once

#include <vector>

#include "host/inference/proposal.hpp"
#include "host/inference/target.hpp"

namespace kilochain {

/// The host's form of kernels::Tuning.
struct Tuning {
  Proposal metric;
  Proposal proposal{};
  double temperature = 1;
  double step_size = 1;
  double short_step_share = 0.03;
};

/// Points as the kernels hold them: a row for each chain, and columns as in kernels::PointRows.
struct Evaluated {
  Eigen::MatrixXd table;
  int dimension = 0;

  Eigen::ArrayXd log_likelihood() const { return table.col(kernels::PointRows::log_likelihood); }
  /// Minus infinity where it is not finite.
  Eigen::ArrayXd log_density() const;
  Eigen::VectorXd labellings() const { return table.col(kernels::PointRows::labelling); }
  Points positions() const { return table.middleCols(kernels::PointRows::position, dimension); }
  Points likelihood_gradients() const { return table.rightCols(dimension); }
  Points gradients() const;
};

/// Means over the chains of each fit, a row for each fit.
using Pooled = Eigen::ArrayXXd;

constexpr int whole_blocks(int chains) {
  return (chains + kernels::block_chains - 1) / kernels::block_chains * kernels::block_chains;
}

class Population {
 public:
  /// `fits` equal runs of chains, each with its own tuning. Each holds whole blocks.
  Population(Target& target, Extent extent, int chains_per_fit, int fits = 1);

  int count() const { return chains_.count; }
  void use_single_precision(bool single) { call_.single = single; }
  /// Gives each fit a part of the extent's rows.
  void use_rows(const std::vector<kernels::RowSet>& parts) { row_sets_.assign(device_, parts); }
  void fold(const Labellings& labellings);
  /// From now on the temperature leads from the proposal to the posterior; see kernels::Rebase.
  void rebase() { rebased_ = true; }
  void tune(const std::vector<Tuning>& tunings);

  /// Starts the chains at these points, repeated if there are too few.
  void place(const Points& points, const Eigen::VectorXd& labellings = {},
             bool with_gradients = true);
  /// The same, then returns the points with their densities.
  Evaluated evaluate(const Points& points, bool with_gradients = true,
                     const Eigen::VectorXd& labellings = {});
  /// Each row's component probabilities, summed over the points; see kernels::MembershipCall.
  /// They come as float or double.
  template <class Scalar>
  Eigen::MatrixX<Scalar> sum_memberships(const Points& points, const std::vector<int>& labels);

  // These queue work, and `run` starts it. A caller's likelihood is run as it is queued.
  void queue(const kernels::Stage& stage) { program_.push_back(stage); }
  void queue_evaluation(bool with_gradients = true, bool in_trajectory = false);
  void queue_hmc(int steps);
  /// Runs all but the tallying, since the trees decide how long it takes. Returns the steps taken.
  int run_nuts(int most_steps);
  /// Like a nudge, it leaves the current point's gradients behind.
  void queue_walk(int steps, bool with_gradients = false);
  /// Jumps without gradients are cheaper, but need `queue_gradients` before the next trajectory.
  void queue_jump(bool follows_a_jump = false, bool with_gradients = true);
  /// Must follow a jump or another reflection.
  void queue_reflection(bool with_gradients = true);
  /// Needs `queue_gradients` afterwards, whether or not its own evaluation computes them.
  void queue_nudge(const kernels::Members& members, bool with_gradients = false);
  void queue_gradients();
  /// Makes the trial the current point.
  void queue_adoption();
  void run();

  /// For each fit: the rise in temperature, the largest log likelihood, and a uniform number.
  void resample(const std::vector<double>& islands);
  /// The rows of kernels::Tally, summed over the moves since the last call.
  Pooled collect_tallies();
  /// The mean log magnitude of each coordinate's tempered gradient.
  Pooled mean_log_gradients();
  Evaluated current() const;
  Eigen::ArrayXd log_likelihoods() const;
  const kernels::Chains& view() const { return chains_; }

 private:
  struct MixtureTables {
    Buffer<double> table;
    Buffer<double> labellings;

    kernels::StudentMixture upload(Device& device, const Proposal& mixture);
  };

  void queue_density(bool with_gradients);
  void queue_differences();
  void upload_trial(const Points& points, const Eigen::VectorXd& labellings);
  Pooled pool(const MatrixBuffer& matrix, kernels::Pooling::Of of);

  Target& target_;
  Device& device_;
  int fits_;
  int row_count_;
  int cost_;  ///< the device's work in one evaluation, in rows
  MatrixBuffer current_, trial_, model_point_, momentum_, work_, terms_, notes_, tallies_, slots_,
      partials_;
  MatrixBuffer trees_, differences_;  ///< made on first use
  Buffer<kernels::RowSet> row_sets_;
  Buffer<int> fit_of_block_, to_model_, from_model_, order_;
  Buffer<kernels::Tuning> tunings_;
  Buffer<double> islands_, block_sums_, longest_steps_, labelling_weights_;
  Buffer<unsigned long long> cumulative_;
  std::vector<MixtureTables> tables_;  ///< each fit's metric, then its proposal
  kernels::Chains chains_{};
  kernels::DensityCall call_{};
  std::optional<kernels::Folding> folding_;
  bool rebased_ = false;
  std::vector<kernels::Stage> program_;
};

}  // namespace kilochain
