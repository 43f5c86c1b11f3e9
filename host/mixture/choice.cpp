#include "host/mixture/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace kilochain {
namespace {

/// Counts beyond one that has lost by these odds are taken to lose too.
constexpr double clear_odds = 10;
/// Kass and Raftery's limit for "not worth more than a bare mention".
constexpr double slight_odds = 3;

/// Minus infinity if it is unresolved.
double log_evidence(const MixtureFit& fit) {
  const auto& evidence = fit.result.log_evidence;
  return fit.result.converged && evidence && evidence->value
             ? *evidence->value
             : -std::numeric_limits<double>::infinity();
}

void weigh(MixtureChoice& choice) {
  const auto best = std::ranges::max_element(choice.fits, {}, log_evidence);
  choice.best = best - choice.fits.begin();
  const auto odds = [&](const MixtureFit& fit) {
    return std::exp(log_evidence(fit) - log_evidence(*best));
  };
  double total = 0;
  for (const MixtureFit& fit : choice.fits) total += odds(fit);
  for (MixtureFit& fit : choice.fits) {
    if (std::isfinite(log_evidence(fit))) fit.probability = odds(fit) / total;
  }
}

/// Whether a count between this one and the best has clearly lost.
bool is_ruled_out(const MixtureChoice& choice, std::size_t index) {
  const auto leading = choice.fits[choice.best].probability;
  return std::any_of(choice.fits.begin() + static_cast<long>(std::min(index, choice.best)),
                     choice.fits.begin() + static_cast<long>(std::max(index, choice.best)),
                     [&](const MixtureFit& fit) {
                       return fit.probability && clear_odds * *fit.probability < *leading;
                     });
}

void check_unresolved(MixtureChoice& choice) {
  for (std::size_t i = 0; i < choice.fits.size(); ++i) {
    if (choice.fits[i].probability) continue;
    const bool matters = !is_ruled_out(choice, i);
    choice.trustworthy = choice.trustworthy && !matters;
    choice.warnings.push_back(fmt::format(
        "The evidence for a count of {} is unresolved, {}.", choice.fits[i].components,
        matters ? "and that count could be the best"
                : "but it has fallen more than tenfold on the way there from the best count"));
  }
}

void check_winner(MixtureChoice& choice) {
  const MixtureFit& best = choice.fits[choice.best];
  if (!best.probability) return;
  if (&best == &choice.fits.back()) {
    choice.warnings.push_back(fmt::format(
        "The largest count tried, {}, wins, so more components may fit better still. Groups of "
        "another shape than the family's also call for extra components.",
        best.components));
  } else if (&best == &choice.fits.front() && best.components > 1) {
    choice.warnings.push_back(fmt::format(
        "The smallest count tried, {}, wins, so fewer components may do.", best.components));
  }
  for (const MixtureFit& fit : choice.fits) {
    if (&fit == &best || slight_odds * fit.probability.value_or(0) < *best.probability) continue;
    choice.warnings.push_back(
        fmt::format("The data barely prefer a count of {} to {}: the odds are {:.1f} to 1.",
                    best.components, fit.components, *best.probability / *fit.probability));
  }
}

}  // namespace

MixtureChoice choose(std::vector<MixtureFit> fits) {
  MixtureChoice choice;
  choice.fits = std::move(fits);
  weigh(choice);
  choice.trustworthy = choice.fits[choice.best].result.converged;
  if (choice.fits.size() > 1) {
    check_unresolved(choice);
    check_winner(choice);
  }
  return choice;
}

}  // namespace kilochain
