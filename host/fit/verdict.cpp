#include "host/fit/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kilochain {
namespace {

/// The chance that one look at a sound run finds the superchains at odds.
constexpr double false_alarm_rate = 1e-5;
/// The tail ESS must reach this share of the bulk ESS that was asked for.
constexpr double tail_share = 0.1;
/// Beyond this, neighbouring float64 values are over 0.01 apart.
constexpr double largest_log_density = 1e14;
/// In ln Z, from a sample of the labellings.
constexpr double largest_labelling_error = 0.05;

/// The parameter with the smallest score, leaving out those for which it is undefined.
template <class Score>
std::pair<const Parameter*, double> worst(const std::vector<Parameter>& parameters,
                                          const Score& score) {
  std::pair<const Parameter*, double> found{nullptr, std::numeric_limits<double>::infinity()};
  for (const Parameter& parameter : parameters) {
    if (const double value = score(parameter.diagnostics); value < found.second)
      found = {&parameter, value};
  }
  return found;
}

void check_sample_sizes(const std::vector<Parameter>& parameters, double ess, Verdict& verdict) {
  const auto [parameter, progress] = worst(parameters, [&](const Diagnostics& found) {
    return std::fmin(found.ess_bulk, found.ess_tail / tail_share) / ess;
  });
  verdict.assessment.progress = parameter != nullptr ? progress : 1;
  if (progress >= 1) return;
  verdict.faults.push_back(fmt::format(
      "The effective sample size of {} is {:.0f} in the bulk and {:.0f} in the tails, short of the "
      "{:.0f} and {:.0f} needed.",
      parameter->name, parameter->diagnostics.ess_bulk, parameter->diagnostics.ess_tail, ess,
      tail_share * ess));
}

/// Among n chains that agree, R-hat exceeds 1 by about n / (2 ESS). The limits allow four times
/// that, so for thousands of short chains it is the nested R-hat that decides.
void check_mixing(const std::vector<Parameter>& parameters, int chains, double ess,
                  Verdict& verdict) {
  const double p_limit = false_alarm_rate / static_cast<double>(parameters.size());
  const auto [parameter, margin] = worst(parameters, [&](const Diagnostics& found) {
    return std::fmin(std::fmin(1.01 + 2 * chains / ess - found.rhat,
                               1.01 + 4 * superchain_count / ess - found.nested_rhat),
                     found.nested_p_value - p_limit);
  });
  verdict.assessment.mixed = margin >= 0;
  if (verdict.assessment.mixed) return;
  verdict.faults.push_back(fmt::format(
      "Chains from different starts disagree on {} (R-hat {:#.4g}, nested R-hat {:#.4g}).",
      parameter->name, parameter->diagnostics.rhat, parameter->diagnostics.nested_rhat));
}

void check_divergences(const Draws& draws, Verdict& verdict) {
  if (draws.divergent_share() <= draws.most_divergences() / 3) return;
  (draws.divergent_share() > draws.most_divergences() ? verdict.faults : verdict.cautions)
      .push_back(
          fmt::format("{:.1f}% of the trajectories diverged, so a narrow part of the posterior may "
                      "be under-sampled; tighter priors on scale parameters usually help.",
                      100 * draws.divergent_share()));
}

/// Only jumps carry chains between modes, so without them the weights are those of the starts.
void check_mode_weights(const Draws& draws, const Exploration& found, Verdict& verdict) {
  const bool several =
      found.peaks.size() > 1 && found.peaks[1].log_mass > found.peaks[0].log_mass - 5;
  if (!several || draws.jump_acceptance() * draws.jumps >= 2) return;
  verdict.assessment.mixed = false;
  verdict.faults.emplace_back(
      "The posterior has several modes, and the chains moved between them too seldom to weigh "
      "them.");
}

void check_values(const std::vector<Parameter>& parameters, Verdict& verdict) {
  for (const Parameter& parameter : parameters) {
    if (std::isfinite(parameter.estimate.mean)) continue;
    (parameter.derived ? verdict.cautions : verdict.faults)
        .push_back(fmt::format("{} is not a finite number in some draws.", parameter.name));
  }
}

void check_resolution(const Exploration& found, Verdict& verdict) {
  if (found.peaks.empty() || std::abs(found.peaks[0].log_density) < largest_log_density) return;
  verdict.assessment.mixed = false;
  verdict.assessment.hopeless = true;
  verdict.faults.push_back(fmt::format(
      "The log density is about {:.2g}, so rounding hides the shape of the posterior. Check that "
      "the priors, errors and weights are in the units of the data.",
      found.peaks[0].log_density));
}

void check_collapse(const Draws& draws, const Exploration& found, Target& target,
                    Verdict& verdict) {
  const int count = std::min(draws.chains, 256);
  const Points last =
      found.labellings.unfolded(draws.positions.bottomRows(count), draws.labellings.tail(count));
  std::vector<std::string> causes = target.model().collapses(last);
  std::erase(causes, "");
  if (causes.empty()) return;
  verdict.assessment.mixed = false;
  verdict.assessment.hopeless = std::ssize(causes) > count / 2;
  verdict.faults.push_back(causes.front());
}

void check_labellings(const Draws& draws, const Exploration& found, Target& target,
                      Verdict& verdict) {
  const double error = found.labellings.shortfall_at(target.model(), draws.positions.bottomRows(8));
  if (std::abs(error) < largest_labelling_error) return;
  verdict.faults.emplace_back(
      "The components' priors differ, and their labellings are too many to weigh. Give them one "
      "shared prior.");
}

}  // namespace

Verdict judge(const std::vector<Parameter>& parameters, const Draws& draws,
              const Exploration& found, Target& target) {
  Verdict verdict;
  check_sample_sizes(parameters, target.options().ess, verdict);
  check_mixing(parameters, draws.chains, target.options().ess, verdict);
  check_divergences(draws, verdict);
  check_mode_weights(draws, found, verdict);
  if (!found.doubt.empty()) verdict.faults.push_back(found.doubt);
  check_values(parameters, verdict);
  check_collapse(draws, found, target, verdict);
  check_resolution(found, verdict);
  if (verdict.faults.empty()) check_labellings(draws, found, target, verdict);
  return verdict;
}

}  // namespace kilochain
