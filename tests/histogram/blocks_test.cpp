#include <gtest/gtest.h>

#include <algorithm>

#include "tests/histogram/samples.hpp"

namespace kilochain::test {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

/// A background on [0, 10], with a burst on [4, 5].
Numbers burst(std::size_t count) {
  Dice dice(1);
  return numbers(count, [&](double i) {
    return std::fmod(i, 2) == 0 ? 10 * dice.uniform() : 4 + dice.uniform();
  });
}

/// Over 400 runs. The penalty's formula is a fit to simulations, good to about half of p0.
template <class Run>
void expect_few_false_alarms(Run run) {
  constexpr int runs = 400;
  constexpr double rate = 1.5 * 0.05;
  int alarms = 0;
  for (int i = 0; i < runs; ++i) alarms += run().counts.size() > 1 ? 1 : 0;
  EXPECT_LT(alarms, runs * rate + 4 * std::sqrt(runs * rate));
}

TEST(Blocks, DivideTwoRatesAtTheMidpoint) {
  const Numbers events = numbers(200, [](double i) { return i < 100 ? i : 99 + 10 * (i - 99); });
  const Blocks result = blocks({events});
  EXPECT_THAT(result.edges, ElementsAre(0, 98.5, 1099));
  EXPECT_THAT(result.counts, ElementsAre(99, 101));
  EXPECT_THAT(result.heights, Pointwise(DoubleNear(1e-12), {99 / 98.5, 101 / 1000.5}));
  EXPECT_NEAR(result.errors[0], std::sqrt(99) / 98.5, 1e-12);
  EXPECT_NEAR(result.penalty, 4 - std::log(73.53 * 0.05 * std::pow(200, -0.478)), 1e-12);
  EXPECT_THAT(blocks({events}, {.penalty = 1000}).counts, ElementsAre(200));
}

TEST(Blocks, FollowUnitsAndOrigin) {
  const Numbers events = burst(2000);
  const Blocks plain = blocks({events});
  ASSERT_GE(plain.counts.size(), 3);
  EXPECT_EQ(plain.counts, recount(events, plain.edges));
  for (const auto& [origin, unit] : {std::pair(2459000.0, 1.0), {0, 1e-30}, {-1e40, 1e38}}) {
    Numbers moved = events;
    for (double& x : moved) x = origin + unit * x;
    EXPECT_EQ(blocks({moved}).counts, plain.counts) << origin;
  }
}

TEST(Blocks, IsolateOneBrightBin) {
  Dice dice(2);
  Numbers counts = numbers(100, [&](double) { return dice.poisson(1); });
  counts[50] = 999;
  const Blocks result = blocks({.column = indices(100), .counts = counts});
  EXPECT_THAT(result.edges, testing::IsSupersetOf({-0.5, 49.5, 50.5, 99.5}));
  EXPECT_THAT(result.counts, Contains(999));
}

TEST(Blocks, SeeNoChangeInSteadyData) {
  Dice dice(3);
  const Numbers places = indices(100);
  expect_few_false_alarms(
      [&] { return blocks({places, numbers(100, [&](double) { return dice.poisson(100); })}); });
  expect_few_false_alarms(
      [&] { return blocks({numbers(300, [&](double) { return dice.uniform(); })}); });
  expect_few_false_alarms([&] {
    return blocks({numbers(2000, [&](double) { return 0.1 * std::floor(20 * dice.uniform()); })});
  });
  expect_few_false_alarms([&] {
    return blocks({.column = places,
                   .values = numbers(100, [&](double) { return dice.normal(); }),
                   .error = Numbers(100, 1)});
  });
}

TEST(Blocks, SpanTiedData) {
  const Numbers events{1, 1, 1, 1, 2, 1, 1, 1, 1};
  const Blocks result = blocks({events});
  EXPECT_EQ(result.edges.front(), 0.5);
  EXPECT_EQ(result.edges.back(), 2.5);
  EXPECT_EQ(result.counts, recount(events, result.edges));
  EXPECT_EQ(result.tied, 7);
  EXPECT_EQ(blocks({Numbers{0.1 + 0.2, 0.3, 1}}).tied, 1);
}

TEST(Blocks, MakeNoSpikesOfHeaps) {
  Numbers events = burst(6000);
  for (std::size_t i = 0; i < events.size(); ++i) {
    const double per_unit = i % 3 == 0 ? 1000 : 10;
    events[i] = std::round(events[i] * per_unit) / per_unit;
  }
  const Blocks result = blocks({events});
  EXPECT_NEAR(result.resolution, 0.1, 1e-9);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("rounded to 0.1")));
  EXPECT_EQ(result.counts, recount(events, result.edges));
  EXPECT_LT(result.counts.size(), 12);
  EXPECT_GT(blocks({events}, {.resolution = 0}).counts.size(), 100);
}

TEST(Blocks, KeepBurstsOfEqualTimes) {
  Dice dice(4);
  Numbers events = numbers(1000, [&](double) { return dice.uniform(); });
  for (int i = 0; i < 10; ++i) events.insert(events.end(), 50, dice.uniform());
  const Blocks result = blocks({events});
  EXPECT_EQ(result.resolution, 0);
  EXPECT_GE(result.counts.size(), 19);
}

TEST(Blocks, TakeGapsBetweenBinsAsUnobserved) {
  Numbers counts(60, 1000);
  counts[10] = std::nan("");
  const Numbers centres = numbers(60, [](double i) { return 2 * i + (i < 30 ? 0 : 77.7); });
  const Blocks result = blocks({centres, counts});
  EXPECT_THAT(result.heights, ElementsAre(DoubleNear(500, 1e-9)));
  EXPECT_EQ(result.rows.skipped, 1);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("2 gaps")));
}

TEST(Blocks, UseTheWidthsOfUnequalBins) {
  const Numbers centres{12, 1.5, 6, 3, 24};
  const Numbers counts{8000, 100, 4000, 200, 16000};
  const Blocks result = blocks({centres, counts, Numbers{8, 1, 4, 2, 16}});
  EXPECT_THAT(result.edges, Pointwise(DoubleNear(1e-12), {1.0, 4.0, 32.0}));
  EXPECT_THAT(result.heights, ElementsAre(100, 1000));
  EXPECT_THAT([&] { blocks({centres, counts}); }, is_refused_with("not evenly spaced"));
}

TEST(Blocks, FindASmallStepBesideAHugeOne) {
  const auto level = [](double i) { return 2459000 + (i < 40 ? 0 : i < 70 ? 1e5 : 1e5 + 3e-5); };
  const Blocks result =
      blocks({.column = indices(100), .values = numbers(100, level), .error = Numbers(100, 1e-5)});
  EXPECT_THAT(result.edges, ElementsAre(0, 39.5, 69.5, 99));
  EXPECT_THAT(result.counts, ElementsAre(40, 30, 30));
  EXPECT_THAT(result.heights, ElementsAre(level(0), level(40), level(70)));
  EXPECT_NEAR(result.errors[0], 1e-5 / std::sqrt(40), 1e-15);
}

TEST(Blocks, WeighMeasurementsAtOnePlace) {
  const Blocks result =
      blocks({.column = Numbers{1, 0, 1}, .values = Numbers{1, 2, 4}, .error = Numbers{10, 10, 5}});
  EXPECT_THAT(result.heights, ElementsAre(DoubleNear((1 + 2 + 4 * 4) / 6.0, 1e-12)));
  EXPECT_THAT(result.counts, ElementsAre(3));
}

TEST(Blocks, RefuseBadInput) {
  const Numbers x{1, 2, 3};
  const auto refuses = [](BlocksData data, BlocksOptions options, const std::string& words) {
    EXPECT_THAT([&] { blocks(data, options); }, is_refused_with(words));
  };
  refuses({}, {}, "has none");
  refuses({Numbers{5}}, {}, "has only one");
  refuses({Numbers{-1e308, 1e308}}, {}, "rescale");
  refuses({x, Numbers{1, -1, 1}}, {}, "row 1");
  refuses({x, Numbers{1, 0.5, 1}}, {}, "whole number");
  refuses({x, x, Numbers{1, 0, 1}}, {}, "width must be positive");
  refuses({.column = x, .values = x, .error = Numbers{1, 1, 0}}, {}, "error must be positive");
  refuses({.column = x, .values = x}, {}, "both their values and their errors");
  refuses({x, x, {}, x, x}, {}, "not both");
  refuses({x}, {.p0 = 0}, "p0");
  refuses({x}, {.penalty = std::nan("")}, "penalty");
  refuses({x, x}, {.resolution = 1}, "events alone");
  EXPECT_THROW(blocks({x, Numbers{1, 2}}), InputError);
}

}  // namespace
}  // namespace kilochain::test
