#include "host/inference/nudger.hpp"

#include <cmath>

namespace kilochain {

Nudger::Nudger(Device& device, const Labellings& labellings, std::size_t set, const Points& draws)
    : after_swap_(device, labellings.after_neighbour_swaps(set)) {
  const auto& [members, key] = labellings.sets()[set];
  std::vector<int> coordinates;
  for (const std::vector<int>& own : members.coordinates) {
    coordinates.insert(coordinates.end(), own.begin(), own.end());
  }
  const auto count = static_cast<int>(members.coordinates.size());
  const int slots = static_cast<int>(coordinates.size()) / count;
  std::vector<double> spreads;
  for (int slot = 0; slot < slots; ++slot) {
    Eigen::ArrayXXd values(draws.rows(), count);
    for (int m = 0; m < count; ++m) values.col(m) = draws.col(members.coordinates[m][slot]);
    spreads.push_back(std::sqrt((values - values.mean()).square().mean()));
  }
  if (members.negated >= 0)
    spreads.push_back(std::sqrt(draws.col(members.negated).array().square().mean()));
  coordinates_.assign(device, coordinates);
  spreads_.assign(device, spreads);
  view_ = {coordinates_.data(), spreads_.data(), after_swap_.data(), count, slots, key,
           members.negated};
}

}  // namespace kilochain
