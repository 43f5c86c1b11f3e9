// Keplerian orbits as formulas over the graph.
#pragma once

#include "host/model/graph.hpp"

namespace kilochain::model {

/// One element of a call of kepler_rv.
struct Orbit {
  Expr time;
  Expr period;
  Expr t_peri;
  Expr e;
  Expr omega;
  Expr k;

  static Orbit from(const std::vector<Expr>& x) { return {x[0], x[1], x[2], x[3], x[4], x[5]}; }

  /// The mean of the times if they are a column, and otherwise the time of periastron.
  Expr epoch() const;
  /// The mean anomaly at the epoch, in turns.
  Expr phase() const;
  /// k (cos(f + omega) + e cos(omega)). NaN unless 0 <= e < 1.
  Expr velocity() const;
  std::vector<Expr> elements() const { return {period, t_peri, e, omega, k}; }
};

/// The derivative of an Op::eccentric_anomaly by the mean anomaly (`which` = 0), or half of that by
/// e.
Expr anomaly_slope(Expr anomaly, int which);

/// From 0 up to 1.
inline Expr fractional_part(Expr x) { return x - floor(x); }

}  // namespace kilochain::model
