#include "host/inference/search_bases.hpp"

#include <algorithm>
#include <cmath>

namespace kilochain {
namespace {

/// Summits closer in height than this are taken for one.
constexpr double height_resolution = 0.3;
/// After the last gain it tries this many more, in case two periods must change together, and more
/// of those that are nearly as high as the best.
constexpr int sure_bases = 3;
constexpr int most_rival_bases = 8;
constexpr double rival_drop = 6;
constexpr std::size_t most_bases = 100;

}  // namespace

void SearchBases::offer(const std::vector<Summit>& summits) {
  waiting_.insert(waiting_.end(), summits.begin(), summits.end());
  std::ranges::stable_sort(waiting_, {}, &Summit::log_density);
}

std::optional<Eigen::VectorXd> SearchBases::next() {
  std::erase_if(waiting_, [&](const Summit& summit) {
    return std::ranges::any_of(given_, [&](double height) {
      return std::abs(summit.log_density - height) < height_resolution;
    });
  });
  if (waiting_.empty() || given_.size() == most_bases) return std::nullopt;
  const double height = waiting_.back().log_density;
  const double gain = given_.empty() ? 2 : height - std::ranges::max(given_);
  since_gain_ = gain > 1 ? 0 : since_gain_ + 1;
  if (since_gain_ >= (gain > -rival_drop ? most_rival_bases : sure_bases)) return std::nullopt;
  given_.push_back(height);
  return waiting_.back().position;
}

}  // namespace kilochain
