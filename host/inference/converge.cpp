#include "host/inference/converge.hpp"

#include <algorithm>
#include <cmath>

namespace kilochain {
namespace {

constexpr int attempts = 3;
constexpr double fewest_per_chain = 16;
/// How many draws an effective one may cost before the tuning is tried again, and in the end.
constexpr double patience = 25;
constexpr double final_patience = 200;
constexpr double most_stored_numbers = 2e8;

}  // namespace

Sampled sample_until_converged(Sampler& sampler, double ess,
                               const std::function<Assessment(const Draws&)>& assess) {
  for (int attempt = 1;; ++attempt) {
    sampler.warm_up();
    Draws draws = sampler.no_draws();
    const bool last = attempt == attempts;
    const double ideal = std::min(ess / draws.chains, 1e8);
    const auto dimension = static_cast<double>(draws.tallies.size());
    double wanted = std::max(fewest_per_chain, ideal / sampler.expected_efficiency());
    const double most =
        std::max(wanted, std::min((last ? final_patience : patience) * std::max(ideal, 8.0),
                                  most_stored_numbers / dimension / draws.chains));
    for (;;) {
      const bool interrupted = !sampler.extend(draws, static_cast<int>(std::ceil(wanted)));
      if (!interrupted && !sampler.confirm_precision(draws)) {
        draws = sampler.no_draws();
        continue;
      }
      const Assessment found = assess(draws);
      const bool smooth = draws.divergent_share() <= most_divergences;
      const bool enough = found.progress >= 1 && found.mixed;
      const double have = draws.per_chain();
      if (interrupted || found.hopeless || (enough && (smooth || last)) || (last && have >= most)) {
        return {std::move(draws), interrupted};
      }
      if (!last && (!smooth || have >= most || have / found.progress > 2 * most)) break;
      const double growth = found.progress < 1 ? std::clamp(1.08 / found.progress, 1.1, 4.0) : 1.6;
      wanted = std::min(have * growth, most);
    }
    sampler.learn_from(draws);
  }
}

}  // namespace kilochain
