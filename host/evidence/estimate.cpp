#include "host/evidence/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/evidence/annealing.hpp"
#include "host/evidence/bridge.hpp"
#include "host/evidence/direct.hpp"

namespace kilochain {
namespace {

/// Past this error a bridge gives way to annealing, and a result comes with a remark.
constexpr double poor_error = 3 * goal_error;
/// Past this, errors are too skewed to state.
constexpr double useless_error = 0.3;

struct Named {
  Measure measure;
  std::string_view method;
};

Named default_estimate(const SampledPosterior& posterior) {
  const Measure bridged = bridge_to_goal(posterior, poor_error);
  if (bridged.error <= poor_error) return {bridged, "bridge"};
  const Measure annealed = anneal_from_proposal(posterior);
  return annealed.error < bridged.error ? Named{annealed, "annealed"} : Named{bridged, "bridge"};
}

Measure other_estimate(const SampledPosterior& posterior, EvidenceMethod method,
                       const Measure& reference) {
  switch (method) {
    case EvidenceMethod::smc: return temper_from_prior(posterior);
    case EvidenceMethod::quadrature: return quadrature(posterior);
    case EvidenceMethod::prior: return prior_monte_carlo(posterior);
    case EvidenceMethod::density: return neighbour_count(posterior);
    default: {
      const double value = laplace(posterior);
      return {value, std::hypot(value - reference.value, reference.error)};
    }
  }
}

/// A random sample's log likelihood is also off by the noise of its rows, times their weight.
double lead_of_search_rows(const SampledPosterior& posterior) {
  const Draws& draws = posterior.draws;
  const Points points =
      posterior.found.labellings.unfolded(draws.positions.bottomRows(kernels::block_chains),
                                          draws.labellings.tail(kernels::block_chains));
  const auto heights_on = [&](Extent extent) {
    return Population(posterior.target, extent, kernels::block_chains)
        .evaluate(points, false)
        .log_density();
  };
  const Eigen::ArrayXd leads =
      heights_on(Extent::search_rows) - heights_on(posterior.sampler.precision().extent);
  return leads.isFinite().select(leads, 0).mean();
}

Weighing verdict_on(const Named& estimate, double largest_error) {
  const auto [value, error] = estimate.measure;
  Weighing weighing{{value, error, std::string(estimate.method)}, ""};
  if (!(error < largest_error && std::isfinite(value))) {
    weighing.evidence.value.reset();
    weighing.remark = fmt::format(
        "The evidence is unresolved: by the method '{}', too few draws carry all the weight.",
        estimate.method);
  } else if (error > poor_error) {
    weighing.remark =
        fmt::format("By the method '{}', ln Z is known to ±{:.2f} only.", estimate.method, error);
  }
  return weighing;
}

Weighing weigh_by(const SampledPosterior& posterior, EvidenceMethod method) {
  if (method == EvidenceMethod::bridge)
    return verdict_on({bridge_to_goal(posterior, useless_error), "bridge"}, useless_error);
  const Named reference = default_estimate(posterior);
  if (method == EvidenceMethod::automatic) return verdict_on(reference, useless_error);

  const Named other{other_estimate(posterior, method, reference.measure),
                    evidence_method_names.at(static_cast<int>(method))};
  Weighing weighing = verdict_on(other, method == EvidenceMethod::laplace ? 1e300 : useless_error);
  const double gap = std::abs(other.measure.value - reference.measure.value);
  if (weighing.evidence.value &&
      gap > 5 * std::hypot(other.measure.error, reference.measure.error)) {
    weighing.evidence.value.reset();
    weighing.remark = fmt::format(
        "The evidence is unresolved: the method '{}' gives ln Z = {:.3f} ± {:.3f}, but the default "
        "gives {:.3f} ± {:.3f}.",
        other.method, other.measure.value, other.measure.error, reference.measure.value,
        reference.measure.error);
  }
  return weighing;
}

}  // namespace

void check_evidence_method(EvidenceMethod method, int dimension) {
  if (method == EvidenceMethod::quadrature && dimension > most_quadrature_dimensions) {
    throw InputError(
        fmt::format("quadrature handles up to {} parameters, and this model has {}; use the "
                    "evidence method 'auto'",
                    most_quadrature_dimensions, dimension));
  }
}

Weighing estimate_evidence(const SampledPosterior& posterior, EvidenceMethod method) {
  Weighing weighing = weigh_by(posterior, method);
  weighing.evidence.error =
      std::hypot(weighing.evidence.error, posterior.found.labellings.sampling_error());
  return weighing;
}

double excess_of_islands(const SampledPosterior& posterior) {
  Target& target = posterior.target;
  const Islands& islands = posterior.found.islands;
  // A stand-in for a long table shifts the evidence by about its rows' weight for each parameter.
  const double allowance = target.has(Extent::search_rows)
                               ? 10 * target.dimension() * target.mean_weight(Extent::search_rows)
                               : 0;
  // The mean log weight of the chains' points is an upper bound on ln Z, and a close one if jumps
  // are often accepted.
  const double accounted = posterior.draws.jump_acceptance() > 0.5
                               ? posterior.draws.log_weights.mean() + posterior.log_correction()
                               : bridge(posterior).value;
  Eigen::ArrayXd excess = islands.log_evidence.max(-1e300) - accounted - allowance;
  if (!(excess.maxCoeff() > 1)) return 0;
  if (target.searches_a_sample()) excess -= lead_of_search_rows(posterior);
  const std::vector<std::string> collapses =
      target.model().collapses(islands.particles.positions());
  for (Eigen::Index i = 0; i < std::ssize(collapses); ++i) {
    if (!collapses[i].empty()) excess(i / islands.size()) = -1e300;
  }
  return log_sum_exp(excess.transpose())(0) - std::log(excess.size());
}

}  // namespace kilochain
