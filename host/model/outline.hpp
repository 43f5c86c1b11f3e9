// Where a continuous distribution has its mass, which tells a quadrature where to put its nodes.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "host/model/families.hpp"

namespace kilochain::model {

/// Either end may be infinite. One that is a literal infinity is `open`, and costs nothing.
struct Interval {
  Expr low;
  Expr high;

  static Interval everything(Graph& graph);
  bool is_everything() const;
  Interval within(const Interval& other) const {
    return {maximum(low, other.low), minimum(high, other.high)};
  }
  /// At an end, the result follows that end in the gradient.
  Expr clamp(Expr x) const { return minimum(maximum(x, low), high); }
  Expr holds(Expr x) const;
};

bool is_open(Expr bound);

/// The smallest interval that holds a family's values.
Interval support_of(const Family& family, std::span<const Expr> arguments);

/// A coordinate u in which a density is bounded and has one peak.
struct Ruler {
  enum class Kind : std::uint8_t { linear, logarithmic, logit };
  Kind kind;

  Expr value(Expr u) const;
  /// d value / d u
  Expr stretch(Expr u) const;
  /// Infinite beyond the values that it covers.
  Expr coordinate(Expr value) const;
  Interval coordinates(const Interval& values) const {
    return {coordinate(values.low), coordinate(values.high)};
  }
};

/// All in the ruler's coordinate.
struct Outline {
  Ruler ruler;
  Expr peak;
  Expr width;
  std::function<Expr(Expr u)> log_density;
  /// Beyond this, the density and the mass are under about e^-drop of the peak's and the whole.
  std::function<Interval(Expr drop)> reach;
};

Outline outline_of(const Family& family, std::span<const Expr> arguments);

}  // namespace kilochain::model
