// Summaries against arviz-stats on stored draws, and against known answers on simulated ones.
#include "host/diagnostics/summary.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <limits>
#include <map>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "host/diagnostics/normal_scores.hpp"
#include "host/diagnostics/ordering.hpp"

namespace kilochain {
namespace {

using Draws = std::vector<double>;
using Statistics = std::map<std::string, double>;

constexpr double infinity = std::numeric_limits<double>::infinity();

Statistics by_name(const Diagnostics& found) {
  return {{"mcse", found.mcse},
          {"ess_bulk", found.ess_bulk},
          {"ess_tail", found.ess_tail},
          {"rhat", found.rhat},
          {"nested_rhat", found.nested_rhat},
          {"nested_p_value", found.nested_p_value}};
}

Statistics by_name(const Summary& summary) {
  const auto& [mean, sd, q] = summary.estimate;
  Statistics all = by_name(summary.diagnostics);
  all.insert({{"mean", mean},
              {"sd", sd},
              {"q2.5", q[0]},
              {"q16", q[1]},
              {"q50", q[2]},
              {"q84", q[3]},
              {"q97.5", q[4]}});
  return all;
}

void expect_no_diagnostics(const Summary& summary) {
  for (const auto& [name, value] : by_name(summary.diagnostics)) {
    EXPECT_TRUE(std::isnan(value)) << name;
  }
}

/// Of draws that are stored chain after chain.
Summary summary_of(DrawShape shape, const Draws& draws) {
  Draws by_step(draws.size());
  for (std::size_t i = 0; i < draws.size(); ++i)
    by_step[i % shape.draws * shape.chains + i / shape.draws] = draws[i];
  return Summariser(shape)(by_step);
}

/// Stationary chains with unit variance and lag-one correlation rho.
Draws autoregression(DrawShape shape, double rho, unsigned seed = 1) {
  std::mt19937_64 bits(seed);
  std::normal_distribution<double> normal;
  Draws draws(static_cast<std::size_t>(shape.chains) * shape.draws);
  for (std::size_t i = 0; i < draws.size(); ++i) {
    draws[i] = normal(bits);
    if (i % shape.draws != 0) draws[i] = rho * draws[i - 1] + std::sqrt(1 - rho * rho) * draws[i];
  }
  return draws;
}

template <class Function>
Draws mapped(Draws draws, Function function) {
  std::ranges::transform(draws, draws.begin(), function);
  return draws;
}

class StoredDraws : public testing::TestWithParam<std::string> {};

TEST_P(StoredDraws, AgreeWithArviz) {
  std::ifstream file("tests/diagnostics/fixtures/" + GetParam() + ".txt");
  DrawShape shape;
  ASSERT_TRUE(file >> shape.chains >> shape.draws >> shape.superchains);
  Statistics expected;
  for (std::string name, value; file >> name && name != "draws" && file >> value;) {
    expected[name] = std::stod(value);
  }
  const Draws draws(std::istream_iterator<double>(file), {});

  const Summary summary = summary_of(shape, draws);
  for (const auto& [name, value] : by_name(summary)) {
    const double reference = expected.at(name);
    if (std::isnan(reference)) {
      EXPECT_TRUE(std::isnan(value)) << name;
    } else {
      EXPECT_NEAR(value, reference,
                  std::min(1e-6, 1e-6 * std::abs(reference)) + 1e-11 * (1 + std::abs(reference)))
          << name;
    }
  }
  EXPECT_EQ(estimate_of(draws).quantiles, summary.estimate.quantiles);
}

INSTANTIATE_TEST_SUITE_P(Fixtures, StoredDraws,
                         testing::Values("rejections", "odd_length", "ties", "zero_or_one",
                                         "even_split", "antithetic", "mildly_antithetic", "sticky",
                                         "four_draws", "seven_draws", "twelve_draws", "one_chain",
                                         "heavy_tails", "apart", "unequal_scales"),
                         [](const auto& test) { return test.param; });

/// Compares each score's probability with Blom's for the value's mean rank.
void expect_scores_of(const Draws& values, const Draws& scores) {
  Draws sorted = values;
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto tie = std::ranges::equal_range(sorted, values[i]);
    const auto rank = static_cast<double>(2 * (tie.begin() - sorted.begin()) + tie.size() + 1) / 2;
    const double z = scores[i];
    const double miss = std::erfc(-z / std::numbers::sqrt2) / 2 -
                        (rank - 0.375) / (static_cast<double>(values.size()) + 0.25);
    const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    ASSERT_LT(std::abs(miss / density), 1e-9) << i << " of " << values.size();
  }
}

TEST(NormalScores, FollowTheRanksOfAnySpreadOfValues) {
  Ordering order;
  for (const int count : {1, 2, 7, 200000, 66, 5000}) {
    const Draws normal = autoregression({1, count, 1}, 0);
    for (const Draws& draws :
         {normal, mapped(normal, [](double x) { return std::round(x); }),
          mapped(normal, [](double x) { return std::exp(100 * x); }),
          mapped(normal, [](double x) { return std::tanh(x) * 1.7e308; }),
          mapped(normal, [](double x) { return x * 1e-320; }), Draws(count, 3.0)}) {
      const auto [low, high] = std::ranges::minmax(draws);
      order.sort(draws, low, high);
      Draws sorted = draws;
      std::ranges::sort(sorted);
      EXPECT_TRUE(std::ranges::equal(order.values(), sorted));
      Draws scores(count);
      NormalScores(count).of_values(order, scores);
      expect_scores_of(draws, scores);
    }
  }
}

// Whole numbers are equally far from the median on both sides.
TEST(NormalScores, FollowTheRanksOfDistancesFromTheMedian) {
  Ordering order;
  for (const int count : {2, 8, 66, 5000}) {
    const Draws normal = autoregression({1, count, 1}, 0);
    for (const Draws& draws :
         {normal, mapped(normal, [](double x) { return std::round(3 * x); }),
          mapped(normal, [](double x) { return std::min(x, -0.5); }),
          mapped(normal, [](double x) { return std::max(x, 0.5); }), Draws(count, 3.0)}) {
      const auto [low, high] = std::ranges::minmax(draws);
      order.sort(draws, low, high);
      const double median = std::midpoint(order.values()[count / 2 - 1], order.values()[count / 2]);
      Draws scores(count);
      NormalScores(count).of_distances(order, scores);
      expect_scores_of(mapped(draws, [median](double x) { return std::abs(x - median); }), scores);
    }
  }
}

// An AR(1) chain has tau = (1 + rho) / (1 - rho). Summed over a window of m lags, its estimate has
// a relative variance of about 2 (2m + 1) / N (Madras and Sokal 1988); 5 tau is a generous window.
TEST(EffectiveSize, MatchesAnAutoregression) {
  const DrawShape shape{16, 50000, 4};
  for (const double rho : {0.0, 0.5, 0.98}) {
    const Draws draws = autoregression(shape, rho);
    const auto count = static_cast<double>(draws.size());
    const double tau = (1 + rho) / (1 - rho);
    const double error = std::sqrt(2 * (10 * tau + 1) / count);
    const Diagnostics found = summary_of(shape, draws).diagnostics;
    EXPECT_NEAR(count / found.ess_bulk / tau, 1, 5 * error) << rho;
    EXPECT_NEAR(count * found.mcse * found.mcse / tau, 1, 5 * error) << rho;
  }
}

TEST(NestedPValue, IsUniformForChainsThatForgotTheirStarts) {
  constexpr int runs = 2000;
  for (const DrawShape shape : {DrawShape{64, 4, 16}, DrawShape{32, 25, 4}}) {
    Draws p_values;
    for (unsigned seed = 0; seed < runs; ++seed) {
      const Draws skewed =
          mapped(autoregression(shape, 0.8, seed), [](double x) { return std::exp(x); });
      p_values.push_back(summary_of(shape, skewed).diagnostics.nested_p_value);
    }
    for (const double level : {0.01, 0.05, 0.25, 0.5, 0.75, 0.95}) {
      const auto below = std::ranges::count_if(p_values, [level](double p) { return p < level; });
      EXPECT_NEAR(static_cast<double>(below), runs * level,
                  5 * std::sqrt(runs * level * (1 - level)));
    }
  }
}

TEST(NestedPValue, FindsOneStraySuperchainAmongThousandsOfShortChains) {
  const DrawShape shape{4096, 16, 16};
  Draws draws = autoregression(shape, 0.5);
  for (std::size_t i = 0; i < draws.size() / shape.superchains; ++i) draws[i] += 0.5;
  EXPECT_LT(summary_of(shape, draws).diagnostics.nested_p_value, 1e-10);
}

TEST(Summary, KeepsTheDigitsOfANarrowPeakFarFromZero) {
  constexpr double epoch = 2459000.12345;
  const DrawShape shape{64, 200, 8};
  const Draws dates = mapped(autoregression(shape, 0.3), [](double x) { return epoch + 1e-6 * x; });
  const Summary far = summary_of(shape, dates);
  const Summary near = summary_of(shape, mapped(dates, [](double x) { return x - epoch; }));
  EXPECT_DOUBLE_EQ(far.estimate.mean, epoch + near.estimate.mean);
  EXPECT_NEAR(far.estimate.sd / near.estimate.sd, 1, 1e-12);
  EXPECT_NEAR(far.diagnostics.mcse / near.diagnostics.mcse, 1, 1e-12);
  EXPECT_EQ(far.diagnostics.ess_bulk, near.diagnostics.ess_bulk);
}

TEST(Summary, ScalesToTheEndsOfTheDoubleRange) {
  const DrawShape shape{8, 51, 2};
  const Draws draws = autoregression(shape, 0.3);
  const Statistics plain = by_name(summary_of(shape, draws));
  for (const double scale : {0x1p-1000, 0x1p1000, 0x1p1021}) {
    const Draws scaled = mapped(draws, [scale](double x) { return x * scale; });
    for (const auto& [name, value] : by_name(summary_of(shape, scaled))) {
      const bool has_units = name == "mean" || name == "sd" || name == "mcse" || name[0] == 'q';
      EXPECT_NEAR(value / (has_units ? scale : 1) / plain.at(name), 1, 1e-12) << name;
    }
  }
}

TEST(Summary, OfAConstantIsExactAndUndiagnosed) {
  for (const double value : {0.0, 0.1, -1e300}) {
    const Summary summary = summary_of({4, 25, 2}, Draws(100, value));
    EXPECT_EQ(summary.estimate.mean, value);
    EXPECT_EQ(summary.estimate.sd, 0);
    EXPECT_EQ(summary.estimate.quantiles.front(), value);
    expect_no_diagnostics(summary);
  }
}

TEST(Summary, OfNonFiniteDrawsIsUndefined) {
  const DrawShape shape{4, 25, 2};
  for (const double value : {std::nan(""), infinity, -infinity}) {
    Draws draws = autoregression(shape, 0);
    draws[12] = value;
    const Summary summary = summary_of(shape, draws);
    EXPECT_TRUE(std::isnan(summary.estimate.mean));
    expect_no_diagnostics(summary);
  }
}

TEST(Summary, OfTooFewDrawsIsAnEstimateAlone) {
  const Summary summary = summary_of({2, 2, 1}, Draws{1, 2, 3, 6});
  EXPECT_EQ(summary.estimate.mean, 3);
  expect_no_diagnostics(summary);
  expect_no_diagnostics(summary_of({0, 0, 0}, {}));
  EXPECT_EQ(estimate_of(Draws{7}).quantiles.back(), 7);
}

TEST(Summary, CondemnsChainsThatNeverMove) {
  Draws draws;
  for (int chain = 0; chain < 8; ++chain) draws.insert(draws.end(), 300, chain < 4 ? 0.1 : 0.7);
  const Diagnostics found = summary_of({8, 300, 2}, draws).diagnostics;
  EXPECT_GT(found.rhat, 100);
  EXPECT_LT(found.ess_bulk, 16);
  EXPECT_LT(found.nested_p_value, 1e-10);
}

TEST(Summary, RefusesDrawsOfAnotherShape) {
  EXPECT_THROW(Summariser({4, 25, 2})(Draws(99)), std::invalid_argument);
  EXPECT_THROW(Summariser({-1, 4, 1}), std::invalid_argument);
}

}  // namespace
}  // namespace kilochain
