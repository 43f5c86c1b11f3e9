// Pruning against the quadratic recursion, which considers every start of the last block.
#include "host/histogram/partition.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

#include "tests/histogram/samples.hpp"

namespace kilochain::test {
namespace {

using histogram::LevelBlock;
using histogram::RateBlock;

/// Scargle et al. (2013), equations 19 and 41: each fitness is a function of two sums.
struct Sums {
  long double amount = 0;
  long double extent = 0;

  void add(const RateBlock& cell) {
    amount += cell.count;
    extent += cell.exposure;
  }
  void add(const LevelBlock& cell) {
    amount += static_cast<long double>(cell.weight) * cell.mean;
    extent += cell.weight;
  }
  long double fitness(const RateBlock& /*kind*/) const {
    return amount > 0 ? amount * std::log(amount / extent) : 0;
  }
  long double fitness(const LevelBlock& /*kind*/) const { return amount * amount / (2 * extent); }
};

template <class Block>
long double best_fitness(const std::vector<Block>& cells, double penalty) {
  std::vector<long double> best(cells.size() + 1, -std::numeric_limits<long double>::infinity());
  best[0] = 0;
  for (std::size_t end = 1; end <= cells.size(); ++end) {
    Sums sums;
    for (std::size_t start = end; start-- > 0;) {
      sums.add(cells[start]);
      best[end] = std::max(best[end], best[start] + sums.fitness(Block{}) - penalty);
    }
  }
  return best.back();
}

/// Several divisions may be equally good, so their fitness is compared.
template <class MakeCell>
void expect_the_optimum(MakeCell make_cell) {
  using Block = decltype(make_cell(0.0));
  for (const int count : {1, 2, 3, 7, 65, 400}) {
    for (const double penalty : {0.01, 1.0, 3.0, 6.0, 50.0}) {
      std::vector<Block> cells;
      for (int i = 0; i < count; ++i) cells.push_back(make_cell(static_cast<double>(i) / count));
      const auto starts = histogram::best_partition<Block>(cells, penalty);
      ASSERT_EQ(starts.front(), 0);
      ASSERT_EQ(starts.back(), cells.size());
      long double fitness = 0;
      for (std::size_t k = 1; k < starts.size(); ++k) {
        Sums sums;
        for (std::size_t i = starts[k - 1]; i < starts[k]; ++i) sums.add(cells[i]);
        fitness += sums.fitness(Block{}) - penalty;
      }
      EXPECT_LT(best_fitness(cells, penalty) - fitness, 1e-7) << count << " cells, " << penalty;
    }
  }
}

TEST(Partition, IsOptimalForEvents) {
  Dice dice(1);
  const auto wait = [&] { return -std::log(dice.uniform()); };
  expect_the_optimum([&](double) { return RateBlock{1, wait()}; });
  expect_the_optimum([&](double t) { return RateBlock{1, wait() * (1.1 + std::sin(20 * t))}; });
  expect_the_optimum([&](double) { return RateBlock{1, std::exp(30 * dice.normal())}; });
}

TEST(Partition, IsOptimalWithoutNoise) {
  expect_the_optimum([](double) { return RateBlock{1, 0.1}; });
  expect_the_optimum([](double t) { return RateBlock{1, 0.1 + t}; });
  expect_the_optimum([](double) { return RateBlock{0, 1}; });
  expect_the_optimum([](double) { return LevelBlock{0.3, 7}; });
  expect_the_optimum([](double t) { return LevelBlock{10 * t, 1}; });
}

TEST(Partition, IsOptimalForCounts) {
  Dice dice(2);
  for (const double mean : {0.02, 1.0, 100.0, 1e6}) {
    expect_the_optimum([&](double t) {
      const double exposure = 0.5 + dice.uniform();
      return RateBlock{dice.poisson(mean * exposure * (t > 0.4 && t < 0.5 ? 3 : 1)), exposure};
    });
  }
}

TEST(Partition, IsOptimalForMeasurements) {
  Dice dice(3);
  expect_the_optimum([&](double) { return LevelBlock{dice.normal(), 1}; });
  expect_the_optimum([&](double) { return LevelBlock{dice.cauchy(), 1}; });
  expect_the_optimum([&](double t) {
    const double error = std::exp(2 * dice.normal());
    return LevelBlock{std::floor(5 * t) + error * dice.normal(), 1 / (error * error)};
  });
}

}  // namespace
}  // namespace kilochain::test
