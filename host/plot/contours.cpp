#include "host/plot/contours.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

namespace kilochain::plot {
namespace {

/// Values at the centres of cells, as [y][x].
struct Field {
  Bins x;
  Bins y;
  Numbers values = Numbers(x.count * y.count);

  /// Zero outside, which closes every contour.
  double at(int i, int j) const {
    const bool inside = i >= 0 && j >= 0 && std::cmp_less(i, x.count) && std::cmp_less(j, y.count);
    return inside ? values[j * x.count + i] : 0;
  }
};

double centre_of(const Bins& bins, double index) {
  return bins.range.low + (index + 0.5) * bins.width();
}

using Node = std::pair<int, int>;
/// A side of a square that a contour crosses: the end above the level, and the end below.
using Crossing = std::pair<Node, Node>;

/// Marching squares. Going round a square, each rise through the level is joined to the next fall.
/// The neighbouring square goes along that side the other way, and so carries on from there.
std::map<Crossing, Crossing> joins_at(const Field& field, double level) {
  std::map<Crossing, Crossing> joins;
  for (int j = -1; std::cmp_less(j, field.y.count); ++j) {
    for (int i = -1; std::cmp_less(i, field.x.count); ++i) {
      const std::array<Node, 4> corners{{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}}};
      const auto corner = [&](int k) { return corners[k % 4]; };
      const auto above = [&](int k) {
        return field.at(corner(k).first, corner(k).second) >= level;
      };
      for (int k = 0; k < 4; ++k) {
        if (above(k) || !above(k + 1)) continue;
        int last = k + 1;
        while (above(last + 1)) ++last;
        joins[{corner(k + 1), corner(k)}] = {corner(last), corner(last + 1)};
      }
    }
  }
  return joins;
}

Rings rings_at(const Field& field, double level) {
  Rings rings;
  for (auto joins = joins_at(field, level); !joins.empty();) {
    rings.starts.push_back(rings.x.size());
    for (auto join = joins.extract(joins.begin()); join; join = joins.extract(join.mapped())) {
      const auto [high, low] = join.key();
      const double top = field.at(high.first, high.second);
      const double along = (top - level) / (top - field.at(low.first, low.second));
      rings.x.push_back(centre_of(field.x, std::lerp(high.first, low.first, along)));
      rings.y.push_back(centre_of(field.y, std::lerp(high.second, low.second, along)));
    }
  }
  return rings;
}

/// Takes cells, the densest first, until their masses make up each share of `total`.
Contours enclosing(const Field& density, const Numbers& masses, double total) {
  std::vector<std::pair<double, double>> cells;
  for (std::size_t i = 0; i < masses.size(); ++i) {
    if (masses[i] > 0) cells.emplace_back(density.values[i], masses[i]);
  }
  std::ranges::sort(cells, std::greater());
  Contours contours;
  std::size_t taken = 0;
  double mass = 0;
  for (std::size_t i = 0; i < contours.size() && !cells.empty(); ++i) {
    while (taken < cells.size() && mass < contour_shares[i] * total) mass += cells[taken++].second;
    contours[i] = rings_at(density, cells[taken - 1].first);
  }
  return contours;
}

/// Smooths each run of `length` values with a normal of `width` cells, and transposes the result.
Numbers blurred_across(const Numbers& values, int length, double width) {
  const int reach = std::min(static_cast<int>(std::ceil(4 * width)), length);
  Numbers kernel(reach + 1);
  for (int k = 0; k <= reach; ++k) kernel[k] = std::exp(-0.5 * k * k / (width * width));
  const int runs = static_cast<int>(values.size()) / length;
  Numbers blurred(values.size());
  for (int run = 0; run < runs; ++run) {
    for (int i = 0; i < length; ++i) {
      double sum = 0;
      for (int j = std::max(i - reach, 0); j <= std::min(i + reach, length - 1); ++j) {
        sum += kernel[std::abs(j - i)] * values[run * length + j];
      }
      blurred[i * runs + run] = sum;
    }
  }
  return blurred;
}

/// The least-squares slope of y on x, over the draws in view.
double slope_of(const Marginal& x, const Marginal& y) {
  const double x_centre = x.sample.quantile(0.5);
  const double y_centre = y.sample.quantile(0.5);
  double count = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
  for (std::size_t i = 0; i < x.draws.size(); ++i) {
    if (!x.view.holds(x.draws[i]) || !y.view.holds(y.draws[i])) continue;
    const double across = x.draws[i] - x_centre;
    const double up = y.draws[i] - y_centre;
    count += 1;
    sum_x += across;
    sum_y += up;
    sum_xx += across * across;
    sum_xy += across * up;
  }
  const double slope = (count * sum_xy - sum_x * sum_y) / (count * sum_xx - sum_x * sum_x);
  return std::isfinite(slope) ? slope : 0;
}

constexpr int cells_a_side = 72;

/// In cells: Scott's rule, n^(-1/6) sd, made wider to calm the outermost contour.
double bandwidth(const Sample& sample, const Bins& bins, std::size_t draws) {
  return std::max(1.5 * std::pow(draws, -1.0 / 6) * sample.peak_width() / bins.width(), 0.8);
}

}  // namespace

Contours grid_contours(const Numbers& x, const Numbers& y, const Numbers& density) {
  const auto cells_round = [](const Numbers& centres) {
    return Bins{extent(centres).padded(0.5 / static_cast<double>(centres.size() - 1)),
                centres.size()};
  };
  return enclosing({cells_round(x), cells_round(y), density}, density,
                   std::reduce(density.begin(), density.end()));
}

Marginal::Marginal(std::span<const double> all_draws)
    : draws(thinned(all_draws, 20'000)), sample(draws), view(sample.bulk().padded(0.05)) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  // The last hundredth of a normal spreads over a whole sd, and that of a half-normal over 0.02.
  const auto is_wall = [&](double from, double to) {
    const double spread = sample.quantile(to) - sample.quantile(from);
    return spread < 0.1 * sample.peak_width();
  };
  walls = {is_wall(0, 0.01) ? sample.quantile(0) : -infinity,
           is_wall(0.99, 1) ? sample.quantile(1) : infinity};
  view = {std::max(view.low, walls.low), std::min(view.high, walls.high)};
}

Contours draw_contours(const Marginal& x, const Marginal& y) {
  // The work is done on y's residuals, where a narrow ridge fills the cells.
  const double slope = slope_of(x, y);
  const auto trend = [slope, centre = x.sample.quantile(0.5)](double at) {
    return slope * (at - centre);
  };
  Numbers residuals = y.draws;
  for (std::size_t i = 0; i < residuals.size(); ++i) residuals[i] -= trend(x.draws[i]);
  const Sample residual(residuals, 4000);

  Field counts{{x.view.padded(0.05), cells_a_side}, {residual.bulk().padded(0.12), cells_a_side}};
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    if (!counts.x.range.holds(x.draws[i]) || !counts.y.range.holds(residuals[i])) continue;
    counts.values[counts.y.of(residuals[i]) * cells_a_side + counts.x.of(x.draws[i])] += 1;
  }
  // Dividing by the smoothed allowed region keeps the density from sagging beside a wall.
  Numbers allowed;
  for (int j = 0; j < cells_a_side; ++j) {
    for (int i = 0; i < cells_a_side; ++i) {
      const double at = centre_of(counts.x, i);
      allowed.push_back(x.walls.holds(at) && y.walls.holds(centre_of(counts.y, j) + trend(at)));
    }
  }
  const auto smoothed = [&, across = bandwidth(x.sample, counts.x, residuals.size()),
                         up = bandwidth(residual, counts.y, residuals.size())](const Numbers& raw) {
    return blurred_across(blurred_across(raw, cells_a_side, across), cells_a_side, up);
  };
  Field density{counts.x, counts.y, smoothed(counts.values)};
  std::ranges::transform(density.values, smoothed(allowed), density.values.begin(),
                         [](double sum, double weight) { return sum / std::max(weight, 0.1); });

  Contours contours = enclosing(density, counts.values, static_cast<double>(residuals.size()));
  for (Rings& rings : contours) {
    for (std::size_t i = 0; i < rings.x.size(); ++i) rings.y[i] += trend(rings.x[i]);
  }
  return contours;
}

}  // namespace kilochain::plot
