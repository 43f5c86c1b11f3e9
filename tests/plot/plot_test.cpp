// The numbers behind the figures. tests/python/test_reports.py looks at the pages themselves.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include "host/page/draw_figures.hpp"
#include "host/plot/contours.hpp"
#include "host/plot/sample.hpp"

namespace kilochain::plot {
namespace {

using Point = std::pair<double, double>;

double normal() {
  static std::mt19937_64 random(1);
  return std::normal_distribution<double>()(random);
}

Numbers normals(std::size_t count) {
  Numbers values(count);
  std::ranges::generate(values, normal);
  return values;
}

void for_each_edge(const Rings& rings, const std::function<void(Point, Point)>& visit) {
  for (std::size_t ring = 0; ring < rings.starts.size(); ++ring) {
    const std::size_t end =
        ring + 1 < rings.starts.size() ? rings.starts[ring + 1] : rings.x.size();
    for (std::size_t i = rings.starts[ring], before = end - 1; i < end; before = i++) {
      visit({rings.x[before], rings.y[before]}, {rings.x[i], rings.y[i]});
    }
  }
}

/// By the winding number, which is SVG's rule for filling.
bool encloses(const Rings& rings, Point point) {
  const auto [x, y] = point;
  int winding = 0;
  for_each_edge(rings, [x = x, y = y, &winding](Point from, Point to) {
    if ((from.second > y) == (to.second > y)) return;
    const double along = (y - from.second) / (to.second - from.second);
    if (x < std::lerp(from.first, to.first, along)) winding += to.second > y ? 1 : -1;
  });
  return winding != 0;
}

double area_of(const Rings& rings) {
  double twice = 0;
  for_each_edge(rings, [&](Point from, Point to) {
    twice += (from.first - rings.x[0]) * to.second - (to.first - rings.x[0]) * from.second;
  });
  return std::abs(twice) / 2;
}

constexpr int draws = 10'000;

Contours contours_of(const std::function<Point()>& draw) {
  Numbers x(draws);
  Numbers y(draws);
  for (int i = 0; i < draws; ++i) std::tie(x[i], y[i]) = draw();
  return draw_contours(Marginal(x), Marginal(y));
}

Point ridge() {
  const double along = normal();
  return {2'459'000 + along, along + 1e-3 * normal()};
}

Point against_a_wall() { return {std::abs(normal()), normal()}; }

Point two_modes() { return {normal() + (normal() > 0.5 ? 12 : 0), normal()}; }

Point ring() {
  const double x = normal();
  const double y = normal();
  const double scale = (5 + 0.4 * normal()) / std::hypot(x, y);
  return {scale * x, scale * y};
}

TEST(Contours, HoldTheirSharesOfFreshDraws) {
  for (const auto draw : {ridge, against_a_wall, two_modes, ring}) {
    const Contours contours = contours_of(draw);
    for (std::size_t level = 0; level < contours.size(); ++level) {
      double inside = 0;
      for (int i = 0; i < draws; ++i) inside += encloses(contours[level], draw());
      // Both the draws that set the level and the fresh ones are binomial.
      const double share = contour_shares[level];
      EXPECT_NEAR(inside / draws, share, 5 * std::sqrt(2 * share * (1 - share) / draws));
    }
  }
}

/// A standard normal's smallest region with a share p has the area -2 pi ln(1 - p).
double least_area(double share) { return -2 * std::numbers::pi * std::log1p(-share); }

TEST(Contours, AreNotWidenedBySmoothing) {
  const double share = contour_shares[0];
  const double error = 2 * std::numbers::pi * std::sqrt(share / (1 - share) / draws);
  EXPECT_NEAR(area_of(contours_of(ridge)[0]) / 1e-3, least_area(share), 5 * error);
  EXPECT_TRUE(encloses(contours_of(against_a_wall)[0], {1e-3, 1.3}));
  EXPECT_FALSE(encloses(contours_of(ring)[2], {0, 0}));
}

TEST(Contours, OfAGridMatchTheEllipses) {
  Numbers places;
  for (int i = -60; i <= 60; ++i) places.push_back(0.1 * i);
  Numbers density;
  for (const double y : places) {
    for (const double x : places) density.push_back(std::exp(-0.5 * (x * x + y * y)));
  }
  const Contours contours = grid_contours(places, places, density);
  for (std::size_t level = 0; level < contours.size(); ++level) {
    const double radius = std::sqrt(area_of(contours[level]) / std::numbers::pi);
    const double exact = std::sqrt(least_area(contour_shares[level]) / std::numbers::pi);
    EXPECT_NEAR(radius, exact, 0.1 / 2) << "half a cell";
  }
}

TEST(Bins, DoNotMakeACombOfRoundedValues) {
  Numbers values;
  for (int i = 0; i < 1300; ++i) values.push_back(17 + 0.01 * (i % 130));
  const Bins bins = bins_for(Sample(values), extent(values), values.size(), 90);
  EXPECT_THAT(bins.tally(values), testing::Each(20));
}

TEST(Views, EnlargeACentreThatOutliersWouldHide) {
  Numbers values = normals(40);
  EXPECT_EQ(Sample(values).views().size(), 1U);
  const Interval centre = extent(values);
  values.push_back(1000);
  const std::vector<Interval> views = Sample(values).views();
  ASSERT_EQ(views.size(), 2U);
  EXPECT_EQ(views[0].high, 1000);
  EXPECT_EQ(views[1].high, centre.high);
}

TEST(Steps, KeepTheAreaOfBinsTooThinToSee) {
  const Bins bins{{-6, 6}, 1'000'000};
  const Steps corners = steps(bins.edges(), bins.tally(normals(500), 1 / bins.width()), bins.range);
  EXPECT_LE(corners.x.size(), 3002U);
  double area = 0;
  for (std::size_t i = 0; i < corners.x.size(); i += 2) {
    area += corners.y[i] * (corners.x[i + 1] - corners.x[i]);
  }
  EXPECT_NEAR(area, 500, 1e-6);
}

/// The highest bar of the rank plot, over the height that mixed chains would give.
double tallest_rank_bar(const Numbers& values, std::size_t chains) {
  page::Page page;
  page.quantities = {{"x", "x", ""}};
  const auto layers =
      page::ranks_figure(page, {chains, {values}}, {{0}, {}}).chart["panels"][0]["layers"];
  double tallest = 0;
  for (const double y : layers[0]["y"]) tallest = std::max(tallest, y - std::floor(y));
  return tallest / layers[1]["y"][0].get<double>();
}

TEST(Ranks, TellStuckChainsFromMixedOnesAmongThousands) {
  constexpr std::size_t chains = 4096;
  constexpr std::size_t length = 16;
  Numbers values = normals(chains * length);
  // A bar expects a tenth of a quarter of half the draws.
  EXPECT_LT(tallest_rank_bar(values, chains), 1 + 5 / std::sqrt(chains * length / 80.0));
  // Chains that never leave one of two modes put all their draws in half the bins.
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += i / length % 2 == 0 ? 10 : -10;
  EXPECT_GE(tallest_rank_bar(values, chains), 2);
}

}  // namespace
}  // namespace kilochain::plot
