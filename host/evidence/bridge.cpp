#include "host/evidence/bridge.hpp"

#include <algorithm>
#include <cmath>

namespace kilochain {
namespace {

using Eigen::ArrayXd;

constexpr double fewest_effective_terms = 100;

double effective_terms(const ArrayXd& terms) {
  return terms.sum() * terms.sum() / terms.square().sum();
}

/// Meng and Wong's optimal bridge. With w = p / q, Z solves
///
///   mean over q of w / (s w + (1 - s) Z)  =  Z * mean over p of 1 / (s w + (1 - s) Z),
///
/// where s is the posterior's share of the effective draws. Both terms are bounded, so unlike plain
/// importance sampling it has a finite variance whatever the proposal's tails. Chains are
/// independent, so the spread between them gives the error, autocorrelation and all.
Measure solve_bridge(const Draws& draws) {
  const double acceptance = std::max(draws.jump_acceptance(), 0.3);
  const double share = acceptance / 2;
  const double reference = draws.log_weights.mean();
  const auto relative = [&](const ArrayXd& logs) -> ArrayXd {
    // Eigen does not vectorise an expression that holds a select.
    const ArrayXd finite = logs.isFinite().select(logs, -1e300);
    return (finite - reference).max(-300).min(300).exp();
  };
  const ArrayXd proposed = relative(draws.proposed_log_weights);
  const ArrayXd held = relative(draws.log_weights);

  double z = 1;
  ArrayXd above;
  ArrayXd below;
  for (int iteration = 0; iteration < 100; ++iteration) {
    above = proposed / (share * proposed + (1 - share) * z);
    below = z / (share * held + (1 - share) * z);
    const double ratio = above.mean() / below.mean();
    z *= ratio;
    if (!(std::abs(ratio - 1) > 1e-4)) break;
  }
  if (!(std::min(effective_terms(above), effective_terms(below)) > fewest_effective_terms))
    return {};
  const ArrayXd misses = above / above.mean() - below / below.mean();
  const Eigen::Map<const Eigen::ArrayXXd> by_chain(misses.data(), draws.chains,
                                                   misses.size() / draws.chains);
  return {reference + std::log(z), error_across_chains(by_chain.rowwise().mean())};
}

Measure corrected(Measure measure, const SampledPosterior& posterior) {
  measure.value += posterior.log_correction();
  return measure;
}

}  // namespace

Measure bridge(const SampledPosterior& posterior) {
  return corrected(solve_bridge(posterior.draws), posterior);
}

Measure bridge_to_goal(const SampledPosterior& posterior, double worthwhile) {
  Measure measure = bridge(posterior);
  if (measure.error <= goal_error) return measure;
  Sampler& sampler = posterior.sampler;
  sampler.stop_reflecting();
  Draws weights = posterior.draws.without_positions();
  double have = posterior.draws.per_chain();
  const double most =
      have + std::min(posterior.budget() / sampler.work_per_draw(), 2e6) / weights.chains;
  while (measure.error > goal_error && have < most &&
         measure.error * std::sqrt(have / most) < worthwhile) {
    const double wanted = std::min(
        have * std::clamp(1.15 * std::pow(measure.error / goal_error, 2), 1.2, 10.0), most);
    Draws more = sampler.no_draws();
    if (!sampler.extend(more, static_cast<int>(std::ceil(wanted - have)))) throw Interrupted();
    have += more.per_chain();
    weights.append(more.without_positions());
    measure = corrected(solve_bridge(weights), posterior);
  }
  return measure;
}

}  // namespace kilochain
