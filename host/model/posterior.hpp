// The log prior and log likelihood as functions of unconstrained coordinates, with gradients.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "host/model/circles.hpp"
#include "host/model/density.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

/// The sd of the normal prior on the mean of a Dirichlet vector's coordinates. The weights are the
/// softmax of as many coordinates, so that swapping weights swaps coordinates; their mean is free.
inline constexpr double simplex_offset_sd = 0.5;

/// For a parameter whose prior's scale is itself unknown: the likelihood taken as
/// exp(-precision (value - estimate)^2 / (2 noise^2)). The coordinate is the parameter standardised
/// by that and its prior together, so it is non-centred where data are weak and centred where they
/// are strong. Under a normal prior and likelihood it is then a standard normal, whatever the rest.
struct Anchor {
  Expr precision;
  Expr estimate;
  Expr stretch;  ///< the value's derivative by the coordinate
  Expr noise;    ///< the rows' common scale, if that is a parameter; otherwise 1
};

struct Coordinate {
  Expr leaf;
  Expr value;  ///< the unknown, in terms of coordinates
  std::optional<Anchor> anchor;
  std::optional<Expr> squared_radius{};  ///< of the radius of a Circle
};

/// A Circle in terms of coordinates.
struct Direction {
  Circle circle;
  Expr from_value;             ///< the direction, if the unknown's value is given
  std::optional<Expr> centre;  ///< the setting that turns the window, in radians
};

struct Posterior {
  std::vector<Coordinate> coordinates;  ///< one for each unknown
  /// In which they are built: the shared ones first, unless one depends on a group's.
  std::vector<int> order;
  std::vector<Direction> directions;
  Expr log_prior;       ///< with the transforms' Jacobians
  Expr log_likelihood;  ///< a leaf, if the caller supplies it
  Expr rounding_correction;
  std::vector<Expr> prior_gradient;
  std::vector<Expr> likelihood_gradient;
  std::vector<Expr> pointwise;  ///< each observation's log density, before any weight
  std::vector<Expr> shares;     ///< each component's probability, for the reported mixture

  /// Rewrites an expression of the model's parameters in terms of coordinates.
  Expr in_coordinates(Expr expression) const;
};

/// The unknowns in `centred` get no Anchor.
Posterior build_posterior(const Specification& model, const std::set<int>& centred,
                          const std::vector<Circle>& circles);

}  // namespace kilochain::model
