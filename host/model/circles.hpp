// Coordinates for parameters that wrap round, in which the samplers never meet a seam.
#pragma once

#include <map>
#include <optional>

#include "host/model/interpreter.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

/// An unknown with a uniform prior whose ends meet: low + (high - low) frac(direction / 2 pi +
/// offset). Turning a circle keeps it uniform, so the offset may depend on other unknowns.
///
/// With a `radius`, the two unknowns are the polar coordinates of a point in a plane. An orbit's
/// velocity is smooth in that plane where the radius vanishes and the direction is undefined.
/// Otherwise the direction is a coordinate, under a window (see `log_window`).
struct Circle {
  int unknown;
  int radius = -1;
  std::optional<Expr> offset{};

  bool operator==(const Circle&) const = default;
};

/// Each after those that its offset depends on. An orbit gives two: its eccentricity with its
/// periastron, and its amplitude with its mean longitude at the middle of the data, which the data
/// fix whatever the period and the periastron are.
std::vector<Circle> find_circles(const Specification& model, const Selection& selection,
                                 Interpreter& constants);

/// The same angles, from -pi to pi.
inline Values wrapped(const Values& angles) {
  return angles - 2 * kernels::pi * (angles / (2 * kernels::pi)).round();
}

inline constexpr double window_steepness = 3;

/// The log density of a uniform direction plus a logistic noise of scale 1 / window_steepness. Its
/// copies a turn apart add up to 1 / 2 pi, so the direction is still uniform on the circle.
Expr log_window(Expr direction);

/// What a point in the plane stands for on a radius's own line of coordinates.
struct Radial {
  Expr coordinate;
  Expr log_jacobian;  ///< with the direction's density
};

/// Chosen so that the prior is level at the origin: a uniform one becomes a normal in the plane.
Radial radial_coordinate(const Distribution& prior, Expr squared_radius);

}  // namespace kilochain::model
