#include "host/model/collapse.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "host/model/exact_fit.hpp"
#include "host/model/starts.hpp"

namespace kilochain::model {
namespace {

using Eigen::Index;

/// A bump holds one distinct value alone when every other is this many scales from it.
constexpr double isolation = 30;

struct Held {
  Index row = 0;
  double copies = 0;  ///< 0 unless the bump holds one distinct value alone, and exactly
};

Held held_value(const Values& data, const Values& copies, double location, double scale) {
  std::optional<Held> held;
  for (Index row = 0; row < data.size(); ++row) {
    if (!(std::abs(data(row) - location) <= isolation * scale)) continue;
    if (!held) held = Held{row};
    if (data(row) != data(held->row)) return {};
    held->copies += copies(copies.size() == 1 ? 0 : row);
  }
  return held.value_or(Held{});
}

/// Each copy of the value adds a factor 1 / scale to the likelihood, and a free location takes one
/// back as its range narrows. The collapse has no limit if the prior fails to outweigh that, down
/// at the scales where float64 gives out. Returns the rise in log prior as the scale falls tenfold.
Eigen::VectorXd prior_rise(TableModel& model, const Bump& bump, ParameterValues values) {
  const Values& data = model.constants()(bump.data);
  const double magnitude = data.isFinite().select(data.abs(), 0).maxCoeff();
  const auto log_prior_at = [&](double scale) {
    const auto steered =
        steer(model.specification(), model.constants(), values, bump.scale,
              Values::Constant(values[0].rows(), 1, scale * (magnitude > 0 ? magnitude : 1)));
    Points points = model.coordinates_of(values);
    // Another parameter that has rounded to the edge of its support must not hide the scale's
    // prior.
    const int own = steered ? model.range_of(*steered).first : -1;
    for (Index i = 0; i < points.cols(); ++i) {
      if (i != own) points.col(i) = points.col(i).array().isFinite().select(points.col(i), 0);
    }
    return model.log_prior(points);
  };
  const Eigen::VectorXd wider = log_prior_at(1e-14);
  return log_prior_at(1e-15) - wider;
}

}  // namespace

std::vector<std::string> find_collapses(TableModel& model, const Points& points, Unbounded what) {
  const Index count = points.rows();
  const std::vector<Bump> bumps = bumps_of(model.specification());
  std::vector<std::string> causes = find_exact_fits(model, points);
  if (bumps.empty()) return causes;
  const ParameterValues values = model.parameters_at(points);
  Interpreter here = model.at(values);

  std::vector<std::vector<Held>> held(bumps.size());
  for (std::size_t b = 0; b < bumps.size(); ++b) {
    const Values location = here(bumps[b].location, count, 1);
    const Values scale = here(bumps[b].scale, count, 1);
    const Values& data = here(bumps[b].data);
    for (Index i = 0; i < count; ++i)
      held[b].push_back(held_value(data, here(bumps[b].copies), location(i), scale(i)));
  }
  // A scale that another bump shares cannot shrink unless that bump holds a single value too.
  const auto is_free = [&](std::size_t b, Index i) {
    for (std::size_t other = 0; other < bumps.size(); ++other) {
      if (bumps[other].scale == bumps[b].scale && held[other][i].copies == 0) return false;
    }
    return bumps[b].scale->varies;
  };
  for (std::size_t b = 0; b < bumps.size(); ++b) {
    const Bump& bump = bumps[b];
    Eigen::VectorXd rise;
    for (Index i = 0; i < count; ++i) {
      if (!is_free(b, i)) continue;
      if (rise.size() == 0) rise = prior_rise(model, bump, values);
      const auto [row, copies] = held[b][i];
      const double power = bump.location->varies ? copies - 1 : copies;
      const bool unbounded = what == Unbounded::likelihood
                                 ? std::isfinite(rise(i))
                                 : power * std::numbers::ln10 + rise(i) > -0.01;
      if (!unbounded) continue;
      const Selection& selection = model.selection();
      causes[i] = fmt::format(
          "The distribution at {} has collapsed onto the value {}, which {} (first at {}); the "
          "likelihood grows without limit there. Give its scale a prior with a lower bound, such "
          "as the data's rounding step.",
          syntax::place(model.specification().text, bump.span), here(bump.observed)(row),
          copies == 1 ? "one row holds" : fmt::format("{} rows share", copies),
          selection.table->place(selection.rows[row]));
    }
  }
  return causes;
}

}  // namespace kilochain::model
