#include "host/model/orbit.hpp"

namespace kilochain::model {
namespace {

/// 1 / (1 - e cos E), in a form that keeps its digits at the periastron of a narrow orbit.
Expr inverse_distance(Expr anomaly) {
  const Expr e = anomaly.input(1);
  return 1 / ((1 - e) + (2 * e) * square(half_sine(anomaly)));
}

}  // namespace

Expr Orbit::epoch() const {
  const bool is_column = time->domain == per_row && !time->varies;
  return is_column ? time.graph->make(Op::column_mean, {time}) : t_peri;
}

Expr Orbit::phase() const { return (epoch() - t_peri) / period; }

/// By the eccentric anomaly E, with b = sqrt(1 - e^2):
/// k b (b cos(omega) cos E - sin(omega) sin E) / (1 - e cos E).
Expr Orbit::velocity() const {
  const Expr turns = (time - epoch()) / period + fractional_part(phase());
  const Expr anomaly = eccentric_anomaly(turns, e);
  const Expr b = sqrt(where(less(e, 0), e, 1 - square(e)));
  const Expr along = k * square(b) * cos(omega);
  const Expr across = k * b * sin(omega);
  const Expr sine = half_sine(anomaly);
  return (along + (-2 * along) * square(sine) + (-2 * across) * (sine * half_cosine(anomaly))) *
         inverse_distance(anomaly);
}

/// From Kepler's equation, (1 - e cos E) dE = dM + sin E de.
Expr anomaly_slope(Expr anomaly, int which) {
  const Expr slope = inverse_distance(anomaly);
  return which == 0 ? slope : slope * (half_sine(anomaly) * half_cosine(anomaly));
}

}  // namespace kilochain::model
