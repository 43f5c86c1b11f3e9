// The stages behind each of a Population's moves and evaluations.
#include "host/inference/callers_likelihood.hpp"
#include "host/inference/population.hpp"

namespace kilochain {

using kernels::PointRows;

void Population::queue_density(bool with_gradients) {
  kernels::Evaluate evaluation{call_};
  evaluation.call.gradients = with_gradients;
  if (const Likelihood* likelihood = target_.callers_likelihood()) {
    queue(kernels::Evaluate{call_, false});
    run();
    device_.compute_on_host(
        [&] { ask_caller(*likelihood, device_, partials_, trial_, with_gradients); });
  }
  queue(evaluation);
  target_.count_evaluations(count());
}

void Population::queue_differences() {
  const int d = chains_.dimension;
  if (differences_.rows() == 0) {
    const Eigen::VectorXd longest = 0.01 * target_.prior_scale();
    longest_steps_.assign(device_, {longest.begin(), longest.end()});
    differences_ = MatrixBuffer(device_, kernels::DifferenceRows{d}.size(), count());
    differences_.upload(kernels::DifferenceRows::step,
                        0.1 * longest.transpose().replicate(count(), 1));
  }
  for (int probe = 0; probe <= 2 * d; ++probe) {
    queue(kernels::Probe{differences_.view(), probe});
    queue_density(false);
  }
  queue(kernels::Differentiate{differences_.view(), longest_steps_.data()});
}

void Population::queue_evaluation(bool with_gradients, bool in_trajectory) {
  if (folding_) queue(kernels::Unfold{*folding_});
  if (with_gradients && !target_.has_gradient()) {
    queue_differences();
  } else {
    queue_density(with_gradients);
  }
  if (folding_) queue(kernels::Fold{*folding_, with_gradients, in_trajectory});
  if (rebased_) queue(kernels::Rebase{});
}

void Population::queue_hmc(int steps) {
  queue(kernels::StartTrajectory{target_.next_step()});
  for (int step = 1; step <= steps; ++step) {
    queue_evaluation(/*with_gradients=*/true, /*in_trajectory=*/true);
    if (step < steps) queue(kernels::Leapfrog{});
  }
  queue(kernels::EndTrajectory{});
}

int Population::run_nuts(int most_steps) {
  using kernels::TreeRows;
  if (trees_.rows() == 0)
    trees_ = MatrixBuffer(device_, TreeRows{{chains_.dimension}}.size(), count());
  const kernels::Matrix state = trees_.view();
  queue(kernels::PlantTree{state, target_.next_step()});
  int steps = 0;
  for (int depth = 0; depth < TreeRows::most_depth && 2 * steps < most_steps; ++depth) {
    const unsigned leaves = 1U << static_cast<unsigned>(depth);
    queue(kernels::Branch{state, target_.next_step()});
    for (unsigned leaf = 0; leaf < leaves; ++leaf, ++steps) {
      queue_evaluation(/*with_gradients=*/true, /*in_trajectory=*/true);
      queue(kernels::AddLeaf{state, target_.next_step(), leaf, leaf + 1 == leaves});
    }
    if (depth == 0) continue;
    run();
    if (trees_.download(TreeRows::growing, 1).isZero()) break;
  }
  queue(kernels::TallyTree{state});
  return steps;
}

void Population::queue_walk(int steps, bool with_gradients) {
  for (int step = 0; step < steps; ++step) {
    queue(kernels::ProposeWalk{target_.next_step()});
    queue_evaluation(with_gradients);
    queue(kernels::AcceptWalk{steps});
  }
}

void Population::queue_jump(bool follows_a_jump, bool with_gradients) {
  queue(kernels::ProposeJump{target_.next_step()});
  queue_evaluation(with_gradients);
  queue(kernels::AcceptJump{follows_a_jump, with_gradients});
}

void Population::queue_reflection(bool with_gradients) {
  queue(kernels::ProposeReflection{target_.next_step()});
  queue_evaluation(with_gradients);
  queue(kernels::AcceptJump{true, with_gradients});
}

void Population::queue_nudge(const kernels::Members& members, bool with_gradients) {
  queue(kernels::ProposeNudge{members, target_.next_step()});
  queue_evaluation(with_gradients);
  queue(kernels::AcceptNudge{});
}

void Population::queue_gradients() {
  queue(
      kernels::Copy{chains_.current, chains_.trial, PointRows{chains_.dimension}.prior_gradient()});
  queue_evaluation();
  queue_adoption();
}

}  // namespace kilochain
