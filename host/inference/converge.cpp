#include "host/inference/converge.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "host/diagnostics/summary.hpp"

namespace kilochain {
namespace {

/// How many draws an effective one may cost, in each attempt, before the tuning is tried again.
constexpr std::array patience{10.0, 25.0, 60.0};
/// Chains of n draws give an autocorrelation time that is too low by about 8 / n. Opposed draws
/// have short times, so their chains are made long enough for that to be about a tenth.
constexpr double opposed_length = 80;
constexpr int fewest_forecast = 24;
constexpr double most_stored_numbers = 2e8;

/// The least ESS among many coordinates is about this share of the least among a few.
constexpr double forecast_share = 0.92;

/// Assessing many coordinates twice costs more than a few more draws, so the first few, which hold
/// the shared parameters, forecast by what factor the draws must grow.
double forecast_growth(const Draws& draws, double ess) {
  Summariser summarise({draws.chains, draws.per_chain(), superchain_count});
  double growth = 1;
  for (Eigen::Index i = 0; i < std::min<Eigen::Index>(draws.positions.cols() / 12, 6); ++i) {
    const Summary found =
        summarise(std::span(draws.positions.col(i).data(), draws.positions.rows()));
    growth = std::fmax(growth, ess / (forecast_share * found.diagnostics.ess_bulk));
  }
  return std::min(growth, 2.0);
}

}  // namespace

Sampled sample_until_converged(Sampler& sampler, double ess,
                               const std::function<Assessment(const Draws&)>& assess) {
  for (std::size_t attempt = 0;; ++attempt) {
    sampler.warm_up();
    Draws draws = sampler.no_draws();
    const bool last = attempt + 1 == patience.size();
    const double ideal = std::min(ess / draws.chains, 1e8);
    const auto dimension = static_cast<double>(draws.tallies.size());
    const double efficiency = sampler.expected_efficiency();
    double wanted = std::max(
        {fewest_per_chain, ideal / efficiency, efficiency > 1 ? opposed_length * efficiency : 0});
    const double most = std::max(wanted, std::min(patience.at(attempt) * std::max(ideal, 8.0),
                                                  most_stored_numbers / dimension / draws.chains));
    for (;;) {
      const bool fresh = draws.trajectories == 0;
      bool interrupted = !sampler.extend(draws, static_cast<int>(std::ceil(wanted)));
      if (fresh && !interrupted && draws.positions.cols() >= fewest_forecast) {
        wanted = std::min(draws.per_chain() * forecast_growth(draws, ess), most);
        interrupted = !sampler.extend(draws, static_cast<int>(std::ceil(wanted)));
      }
      if (!interrupted && !sampler.confirm_precision(draws)) {
        draws = sampler.no_draws();
        continue;
      }
      const Assessment found = assess(draws);
      const bool smooth = draws.divergent_share() <= draws.most_divergences();
      const bool enough = found.progress >= 1 && found.mixed;
      const double have = draws.per_chain();
      const double needed = have / found.progress;
      const bool exhausted = have >= most || (needed > 1.5 * most && (!last || have > most / 4));
      if (interrupted || found.hopeless || (enough && (smooth || last)) || (last && exhausted)) {
        return {std::move(draws), interrupted};
      }
      if (!last && (!smooth || exhausted)) {
        sampler.learn_from(draws, found.progress * ess);
        break;
      }
      wanted = std::min(have * found.growth(), most);
    }
  }
}

}  // namespace kilochain
