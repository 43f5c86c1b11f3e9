// The TableModel's map between the parameters' values and the coordinates that are sampled.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "host/model/table_model.hpp"

namespace kilochain::model {

using Eigen::Index;

CoordinateRange TableModel::range_of(int unknown) const {
  const Expr leaf = posterior_.coordinates[unknown].leaf;
  return {code_.coordinates.offset(leaf, selection()), selection().size(leaf->domain)};
}

std::vector<CoordinateRange> TableModel::last_grouping() const {
  const Domain last = code_.coordinates.last_domain(selection());
  std::vector<CoordinateRange> ranges;
  for (const int unknown : posterior_.order) {
    if (last != whole && model_.unknowns[unknown].value->domain == last)
      ranges.push_back(range_of(unknown));
  }
  return ranges;
}

Interpreter TableModel::at(const Points& points, int refinement) {
  Interpreter interpreter = constants_.for_draws(refinement);
  for (int i = 0; i < std::ssize(posterior_.coordinates); ++i) {
    const auto [first, size] = range_of(i);
    interpreter.set(posterior_.coordinates[i].leaf, points.middleCols(first, size));
  }
  return interpreter;
}

/// In batches, so that the interpreter's intermediate values take little memory.
ParameterValues TableModel::parameters_at(const Points& points) {
  const Index batch = std::max<Index>(64, (1 << 14) / dimension() / 16 * 16);
  ParameterValues values;
  for (const Coordinate& coordinate : posterior_.coordinates)
    values.emplace_back(points.rows(), selection().size(coordinate.leaf->domain));
  const auto fill = [&](Index part) {
    const Index size = std::min(batch, points.rows() - part * batch);
    Interpreter interpreter = at(Points(points.middleRows(part * batch, size)));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i].middleRows(part * batch, size) = interpreter(posterior_.coordinates[i].value);
  };
  fill(0);  // which leaves the others no constant to compute
  tbb::parallel_for(Index{1}, std::max<Index>(1, (points.rows() + batch - 1) / batch), fill);
  return values;
}

Points TableModel::coordinates_of(const ParameterValues& values) {
  Points points(values[0].rows(), dimension());
  Interpreter known = constants_.for_draws();
  for (const int i : posterior_.order) {
    const Unknown& unknown = model_.unknowns[i];
    const Coordinate& coordinate = posterior_.coordinates[i];
    if (const auto square = coordinate.squared_radius) {
      known.set(*square, known.solve(coordinate.value, *square, values[i]).value());
      continue;
    }
    if (std::ranges::any_of(posterior_.directions,
                            [i](auto& d) { return d.circle.unknown == i; })) {
      known.set(coordinate.value, values[i]);
      continue;
    }
    Values u = unknown.simplex_size > 0
                   ? values[i].log()
                   : known.solve(coordinate.value, coordinate.leaf, values[i]).value();
    for (int k = 0; k < unknown.simplex_size; ++k) {
      u -= values[unknown.simplex_first + k].log() / unknown.simplex_size;
    }
    points.middleCols(range_of(i).first, u.cols()) = u;
    known.set(coordinate.leaf, std::move(u));
  }
  place_on_circles(known, points);
  return points;
}

void TableModel::place_on_circles(Interpreter& known, Points& points) const {
  for (const auto& [circle, from_value, centre] : posterior_.directions) {
    const auto [first, size] = range_of(circle.unknown);
    const Values direction = known(from_value, points.rows(), size);
    if (circle.radius < 0) {
      points.middleCols(first, size) = wrapped(direction);
      continue;
    }
    const Values radius =
        known(posterior_.coordinates[circle.radius].squared_radius.value()).sqrt();
    points.middleCols(range_of(circle.radius).first, size) = radius * direction.cos();
    points.middleCols(first, size) = radius * direction.sin();
  }
}

Points TableModel::finite_coordinates_of(const ParameterValues& values, RandomEngine& random) {
  Points points = coordinates_of(values);
  for (int i = 0; i < std::ssize(values); ++i) {
    const Unknown& unknown = model_.unknowns[i];
    if (unknown.simplex_size == 0 || unknown.simplex_first != i) continue;
    for (auto row : points.middleCols(range_of(i).first, unknown.simplex_size).rowwise()) {
      row.array() += simplex_offset_sd * random.normal();
    }
  }
  // Of a direction's copies, a turn apart, each is taken as often as its window says.
  for (const Direction& direction : posterior_.directions) {
    if (direction.circle.radius >= 0) continue;
    const auto [first, size] = range_of(direction.circle.unknown);
    const Values u = Values::NullaryExpr(points.rows(), size, [&] { return random.uniform(); });
    const Values noise = (u / (1 - u)).log() / window_steepness;
    points.middleCols(first, size) =
        noise + wrapped(points.middleCols(first, size).array() - noise);
  }
  // A very vague prior has mass where its values round to the edge of the support.
  for (double& u : points.reshaped()) {
    if (!std::isfinite(u))
      u = std::isnan(u) ? random.normal() : std::copysign(30 + random.normal(), u);
  }
  return points;
}

std::vector<CoordinateRange> TableModel::anchored_ranges() const {
  std::vector<CoordinateRange> ranges;
  for (int i = 0; i < std::ssize(posterior_.coordinates); ++i) {
    if (posterior_.coordinates[i].anchor) ranges.push_back(range_of(i));
  }
  for (const Direction& direction : posterior_.directions) {
    if (direction.centre) ranges.push_back(range_of(direction.circle.unknown));
  }
  return ranges;
}

void TableModel::anchor(const Eigen::VectorXd& point, const Eigen::VectorXd& slope,
                        const Eigen::VectorXd& curvature) {
  Interpreter here = at(Points(point.transpose()));
  std::vector<std::pair<Expr, Values>> settings;
  for (int i = 0; i < std::ssize(posterior_.coordinates); ++i) {
    const Coordinate& coordinate = posterior_.coordinates[i];
    if (!coordinate.anchor) continue;
    const auto [first, size] = range_of(i);
    const bool of_logarithm = model_.unknowns[i].prior.family->of_logarithm;
    const Values value = here(of_logarithm ? log(coordinate.value) : coordinate.value);
    const Values scale = here(coordinate.anchor->stretch, 1, size);
    const Values bend = curvature.segment(first, size).transpose();
    const Values estimate = value + scale * slope.segment(first, size).transpose().array() / bend;
    const Values precision = bend * (here(coordinate.anchor->noise, 1, size) / scale).square();
    const auto usable = bend > 1e-6 && estimate.isFinite() && precision.isFinite();
    settings.emplace_back(coordinate.anchor->precision, usable.select(precision, 0));
    settings.emplace_back(coordinate.anchor->estimate, usable.select(estimate, 0));
  }
  for (const Direction& direction : posterior_.directions) {
    const auto [first, size] = range_of(direction.circle.unknown);
    if (direction.centre)
      settings.emplace_back(*direction.centre, here(*direction.centre) +
                                                   point.segment(first, size).transpose().array());
  }
  constants_.forget();
  sorted_exchanges_.reset();
  for (auto& [leaf, values] : settings) constants_.set(leaf, std::move(values));
}

}  // namespace kilochain::model
