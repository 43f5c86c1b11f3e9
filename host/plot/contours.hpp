// The smallest regions of a plane that hold given shares of a distribution.
#pragma once

#include <array>
#include <span>

#include "host/plot/chart.hpp"
#include "host/plot/sample.hpp"

namespace kilochain::plot {

/// What one, two and three sd hold on a line.
inline constexpr std::array<double, 3> contour_shares{0.683, 0.954, 0.997};

using Contours = std::array<Rings, contour_shares.size()>;

/// From a density at the centres of equal cells, as [y][x].
Contours grid_contours(const Numbers& x, const Numbers& y, const Numbers& density);

/// The draws of one quantity.
struct Marginal {
  explicit Marginal(std::span<const double> all_draws);

  Numbers draws;  ///< thinned
  Sample sample;
  /// Where the draws stop dead, as at the edge of a prior; infinite on a side where they fade out.
  Interval walls;
  Interval view;  ///< their bulk, with a margin where there is no wall
};

/// The draws are smoothed for the contours' shapes, but each level is set by counting the draws
/// inside it, so that smoothing does not widen the regions.
Contours draw_contours(const Marginal& x, const Marginal& y);

}  // namespace kilochain::plot
