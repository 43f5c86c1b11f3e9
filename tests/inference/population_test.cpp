// Resampling and pooling, against plain loops.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/compiled.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

/// Odd numbers of blocks leave the last of a GPU's thread blocks half full.
struct Shape {
  int islands;
  int size;
};
const std::vector<Shape> shapes{{1, 32}, {3, 96}, {7, 32}, {2, 2080}};

/// Prior draws, of which the first, the last and a few between have no finite density.
std::vector<Point> with_bad_chains(const Interpreted& model, int count) {
  std::vector<Point> points = model.prior_draws(count);
  for (int i = 0; i < count; i += 31) points[i][1] = points[i][2] = 1e200;
  points.back()[1] = points.back()[2] = 1e200;
  return points;
}

// Systematic resampling gives each particle its expected number of copies, rounded up or down.
TEST_P(EveryBackend, ResamplesEachIslandInProportionToItsWeights) {
  const Interpreted model(two_unit_normals(), table_of({-1.5, 2}));
  const Compiled compiled(GetParam(), model);
  for (const auto [islands, size] : shapes) {
    const std::vector<Point> before = with_bad_chains(model, islands * size);
    const std::vector<Density> densities = model.at(before);
    std::vector<IslandStep> steps;
    for (int island = 0; island < islands; ++island) {
      steps.push_back({1.0 / (1 + island), island % 2 == 0 ? 0 : 0.999});
    }
    const std::vector<Point> after = compiled.resample(before, steps);
    for (int island = 0; island < islands; ++island) {
      const int first = island * size;
      const auto weight = [&](int i) {
        return std::exp(steps[island].rise * densities[i].log_likelihood);
      };
      double total = 0;
      for (int i = first; i < first + size; ++i) total += weight(i);
      long all_copies = 0;
      for (int i = first; i < first + size; ++i) {
        const auto copies = std::count(&after[first], &after[first] + size, before[i]);
        ASSERT_NEAR(static_cast<double>(copies), size * weight(i) / total, weight(i) > 0 ? 1 : 0);
        all_copies += copies;
      }
      EXPECT_EQ(all_copies, size);
    }
  }
}

TEST_P(EveryBackend, PoolsEachIslandWithoutItsBadChains) {
  const Interpreted model(two_unit_normals(), table_of({-1.5, 2}));
  const Compiled compiled(GetParam(), model);
  for (const auto [islands, size] : shapes) {
    const std::vector<Point> points = with_bad_chains(model, islands * size);
    const std::vector<Density> densities = compiled.at(points);
    const std::vector<Numbers> pooled = compiled.mean_log_gradients(points, islands);
    for (int island = 0; island < islands; ++island) {
      for (std::size_t i = 0; i < points[0].size(); ++i) {
        double sum = 0;
        for (int chain = island * size; chain < (island + 1) * size; ++chain) {
          const Density& at = densities[chain];
          const double term = std::log(std::abs(at.prior_gradient[i] + at.likelihood_gradient[i]));
          if (std::isfinite(term)) sum += term;
        }
        EXPECT_NEAR(pooled[island][i], sum / size, 1e-12);
      }
    }
  }
}

}  // namespace
}  // namespace kilochain::test
