#include "host/model/seeding.hpp"

#include <algorithm>
#include <numeric>

namespace kilochain::model {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

constexpr Index sampled_per_cluster = 32;
constexpr int candidates_per_centre = 8;
constexpr int lloyd_steps = 4;

/// Each is the best of a few values drawn in proportion to their squared distance from the rest.
ArrayXd spread_centres(const ArrayXd& x, int count, RandomEngine& random) {
  ArrayXd centres = ArrayXd::Constant(count, x(random.index(x.size())));
  ArrayXd distances = (x - centres(0)).square();
  ArrayXd cumulative(x.size());
  for (int k = 1; k < count; ++k) {
    std::partial_sum(distances.begin(), distances.end(), cumulative.begin());
    const double total = cumulative(x.size() - 1);
    double least = total;
    for (int tries = 0; tries < candidates_per_centre; ++tries) {
      const auto found =
          std::lower_bound(cumulative.begin(), cumulative.end() - 1, total * random.uniform());
      const double candidate = x(found - cumulative.begin());
      if (const double left = distances.min((x - candidate).square()).sum(); left < least) {
        least = left;
        centres(k) = candidate;
      }
    }
    distances = distances.min((x - centres(k)).square());
  }
  return centres;
}

}  // namespace

Seeds seed_clusters(const Values& data, int count, RandomEngine& random) {
  ArrayXd x = ArrayXd::NullaryExpr(sampled_per_cluster * count, [&] {
    const double value = data(random.index(data.size()));
    return std::isfinite(value) ? value : 0;
  });
  std::ranges::sort(x);
  Seeds seeds{spread_centres(x, count, random), ArrayXd::Zero(count)};
  std::ranges::sort(seeds.centres);
  for (int step = 0; step < lloyd_steps; ++step) {
    const ArrayXd edges = seeds.centres.head(count - 1) / 2 + seeds.centres.tail(count - 1) / 2;
    for (Index k = 0, first = 0; k < count; ++k) {
      const Index end =
          k + 1 < count ? std::ranges::upper_bound(x, edges(k)) - x.begin() : x.size();
      if (end <= first) continue;
      const auto own = x.segment(first, end - first);
      seeds.centres(k) = own.mean();
      seeds.widths(k) = std::sqrt((own - own.mean()).square().mean());
      first = end;
    }
  }
  for (int k = count - 1; k > 0; --k) {
    const Index other = random.index(k + 1);
    std::swap(seeds.centres(k), seeds.centres(other));
    std::swap(seeds.widths(k), seeds.widths(other));
  }
  return seeds;
}

}  // namespace kilochain::model
