#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "host/histogram/bin_search.hpp"
#include "tests/histogram/samples.hpp"

namespace kilochain::test {
namespace {

/// Knuth's formula, term by term.
double log_posterior(const Numbers& values, std::size_t bins) {
  const auto [low, high] = std::ranges::minmax(values);
  const auto m = static_cast<double>(bins);
  const auto n = static_cast<double>(values.size());
  const double width = (high - low) / m;
  double sum = n * std::log(m) + std::lgamma(m / 2) - m * std::lgamma(0.5) - std::lgamma(n + m / 2);
  const Numbers edges = numbers(bins + 1, [&, first = low](double k) { return first + k * width; });
  for (const auto count : recount(values, edges)) {
    sum += std::lgamma(static_cast<double>(count) + 0.5);
  }
  return sum;
}

/// Smooth, sharp, heavy-tailed, periodic, clustered and tied.
std::vector<std::function<double(double)>> shapes(Dice& dice) {
  const auto pick = [&](double count) { return std::floor(count * dice.uniform()); };
  return {
      [&](double) { return dice.uniform(); },
      [&](double) { return dice.normal(); },
      [&](double) { return dice.cauchy(); },
      [&](double) { return std::exp(2 * dice.normal()); },
      [&](double i) { return i < 60 ? 0.3 + 1e-3 * dice.uniform() : dice.uniform(); },
      [&, pick](double) { return pick(250) + 0.7 * dice.uniform(); },
      [&, pick](double) { return std::sin(pick(100)) + 1e-3 * dice.normal(); },
      [&](double i) { return std::fmod(i, 5) == 0 ? 0 : dice.normal(); },
      [&](double) { return std::round(100 * dice.normal()) / 100; },
  };
}

TEST(Knuth, ScoresAsTheFormulaDoes) {
  Dice dice(1);
  for (const Numbers& values : {numbers(300, [&](double) { return dice.cauchy(); }),
                                numbers(300, [&](double) { return dice.normal(); })}) {
    const KnuthBins result = knuth(values, {.exhaustive = true});
    ASSERT_EQ(result.curve.size(), 300);
    for (const auto& [bins, score] : result.curve) {
      ASSERT_NEAR(score, log_posterior(values, bins), 1e-9) << bins;
      ASSERT_LE(score, result.log_posterior);
    }
  }
  const Numbers many = numbers(100'000, [&](double) { return dice.normal(); });
  const KnuthBins result = knuth(many);
  EXPECT_NEAR(result.log_posterior, log_posterior(many, result.counts.size()), 1e-6);
  EXPECT_LT(result.tried, 1000);
}

TEST(Knuth, FindsWhatTryingEveryCountFinds) {
  Dice dice(2);
  for (const auto& shape : shapes(dice)) {
    for (const std::size_t count : {2, 129, 700, 4000}) {
      const Numbers values = numbers(count, shape);
      const KnuthBins result = knuth(values);
      EXPECT_EQ(result.edges, knuth(values, {.exhaustive = true}).edges) << count;
      EXPECT_EQ(result.counts, recount(values, result.edges)) << count;
      EXPECT_TRUE(result.complete);
    }
  }
}

/// Events from 0 to 1, seen for a share of each of many periods.
Numbers comb(Dice& dice, std::size_t count, double periods, double share) {
  Numbers values = numbers(count, [&](double i) {
    return i < 2 ? i : (std::floor(periods * dice.uniform()) + share * dice.uniform()) / periods;
  });
  std::ranges::sort(values);
  return values;
}

TEST(Knuth, FindsCountsWhoseEdgesKeepTimeWithTheData) {
  Dice dice(5);
  for (const auto& [periods, share] : {std::pair(365, 0.5), {140, 0.2}, {74, 0.14}, {211, 0.8}}) {
    const Numbers values = comb(dice, 6000, periods, share);
    EXPECT_EQ(knuth(values).edges, knuth(values, {.exhaustive = true}).edges) << periods;
  }
  // Here the gaps are too long to search in full. Half the bins are empty, and the rest are flat.
  const Numbers values = comb(dice, 200'000, 9001, 0.5);
  EXPECT_EQ(search_bins(histogram::BinScorer(values, 0), 40'000).best.bins, 2 * 9001);
}

TEST(Knuth, BlamesALongTailAndNotAFewTies) {
  Dice dice(6);
  const Numbers values = numbers(500, [&](double i) {
    return i < 3 ? 1 : i < 4 ? 1e9 : std::exp(dice.normal());
  });
  EXPECT_THAT(knuth(values).warnings, testing::ElementsAre(testing::HasSubstr("long tail")));
}

TEST(Knuth, BlamesASpikeThatSetsTheBins) {
  Dice dice(7);
  const Numbers values = numbers(5000, [&](double i) { return i < 480 ? 0.25 : dice.normal(); });
  EXPECT_THAT(knuth(values).warnings, testing::ElementsAre(testing::HasSubstr("0.25 in 480 rows")));
}

TEST(Knuth, SiftsTheCountsOfALongTail) {
  Dice dice(8);
  Numbers values = numbers(150'000, [&](double) { return dice.cauchy(); });
  std::ranges::sort(values);
  const histogram::BinScorer scorer(values, 0);
  const histogram::BinSearch search = search_bins(scorer, 80'000);
  EXPECT_EQ(search.best.bins, try_every_count(scorer, 80'000).best.bins);
  EXPECT_NEAR(search.best.score, log_posterior(values, search.best.bins),
              1e-10 * search.best.score);
}

TEST(Knuth, SamplesLongGapsAndAdmitsGivingUp) {
  Dice dice(3);
  Numbers values = numbers(30'000, [&](double i) { return i < 9000 ? 0.5 : dice.uniform(); });
  std::ranges::sort(values);
  const histogram::BinScorer scorer(values, 0);
  const histogram::BinSearch search = search_bins(scorer, 20'000);
  EXPECT_TRUE(search.complete);
  EXPECT_EQ(search.best.bins, try_every_count(scorer, 20'000).best.bins);
  EXPECT_FALSE(search_bins(scorer, 20'000, /*budget=*/1e6).complete);
}

TEST(Knuth, StopsAtTheValuesAndReportsTies) {
  const KnuthBins result = knuth(Numbers{0, 0, 0, 0, 0, 0, 0, 0.056, 0.5, 1});
  EXPECT_EQ(result.most_bins, 10);
  EXPECT_LE(result.counts.size(), 10);
  EXPECT_EQ(result.tied, 6);
  EXPECT_THAT(result.warnings, testing::ElementsAre(testing::HasSubstr("ties")));
  EXPECT_THAT(knuth(Numbers{1, 1, 1, 1, 1, 1, 1, 1, 2}).edges, testing::ElementsAre(1, 2));
}

TEST(Knuth, StopsAtTheRecordingStepInAnyUnits) {
  Dice dice(4);
  const Numbers steps = numbers(20'000, [&](double) { return std::round(5 * dice.normal()); });
  const KnuthBins plain = knuth(steps);
  EXPECT_EQ(plain.most_bins, std::ranges::max(steps) - std::ranges::min(steps));
  Numbers dates = steps;
  for (double& date : dates) date = 2459000 + 0.001 * date;
  const KnuthBins moved = knuth(dates);
  EXPECT_EQ(moved.counts, plain.counts);
  EXPECT_EQ(moved.counts, recount(dates, moved.edges));
  EXPECT_NEAR(moved.resolution, 0.001, 1e-8);
}

TEST(Knuth, RefusesFewerThanTwoValues) {
  EXPECT_THAT([] { knuth(Numbers{std::nan("")}); }, is_refused_with("has none"));
  EXPECT_THAT([] { knuth(Numbers{3, 3}); }, is_refused_with("has only one"));
}

}  // namespace
}  // namespace kilochain::test
