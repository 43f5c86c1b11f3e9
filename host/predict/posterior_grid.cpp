#include "host/predict/posterior_grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/inference/population.hpp"

namespace kilochain {
namespace {

using Eigen::ArrayX2d;
using Eigen::ArrayXd;
using Eigen::Index;

constexpr double unbounded = std::numeric_limits<double>::infinity();

/// The posterior of many rows is smooth, and costly; the more so if each needs a quadrature.
Index cells_along(const FinishedRun& run) {
  return run.target.plain_cost(run.extent) > 5000 ? 48 : 128;
}

/// The two may be separate unknowns, or the two groups of one.
ArrayX2d as_columns(const model::ParameterValues& values) {
  ArrayX2d columns(values[0].rows(), 2);
  columns << values.front().leftCols(1), values.back().rightCols(1);
  return columns;
}

model::ParameterValues as_unknowns(const model::TableModel& model, const ArrayX2d& columns) {
  if (model.specification().unknowns.size() == 1) return {columns};
  return {columns.col(0), columns.col(1)};
}

/// The cells' centres. They cover 4.3 sd either side of a normal posterior's mean, but stop at
/// those of `edges` that no draw passes.
ArrayXd axis_of(ArrayXd draws, const ArrayXd& edges, Index cells) {
  std::ranges::sort(draws);
  const Index tail = draws.size() / 1000;
  const double margin = 0.2 * (draws(draws.size() - 1 - tail) - draws(tail));
  double low = draws(tail) - margin;
  double high = draws(draws.size() - 1 - tail) + margin;
  for (const double edge : edges) {
    if (edge <= draws(0)) low = std::max(low, edge);
    if (edge >= draws(draws.size() - 1)) high = std::min(high, edge);
  }
  const double half_cell = (high - low) / static_cast<double>(2 * cells);
  return ArrayXd::LinSpaced(cells, low + half_cell, high - half_cell);
}

/// The parameters where the coordinates are infinite: the edges of their supports.
ArrayX2d support_corners(model::TableModel& model) {
  Points corners(4, 2);
  corners << -1, -1, -1, 1, 1, -1, 1, 1;
  return as_columns(model.parameters_at(corners * unbounded));
}

ArrayXd log_likelihoods(const FinishedRun& run, const Points& points) {
  constexpr Index batch = 256;
  Population probes(run.target, run.extent, batch);
  ArrayXd heights(points.rows());
  for (Index first = 0; first < points.rows(); first += batch) {
    const Index size = std::min(batch, points.rows() - first);
    heights.segment(first, size) =
        probes.evaluate(points.middleRows(first, size), false).log_likelihood();
    run.report(static_cast<double>(first) / static_cast<double>(points.rows()));
  }
  return heights;
}

/// Less a constant, and with no Jacobian. Minus infinity outside the support.
ArrayXd log_posteriors(const FinishedRun& run, const ArrayX2d& places) {
  const model::ParameterValues values = as_unknowns(run.model, places);
  const Points points = run.model.coordinates_of(values);
  ArrayXd heights = log_likelihoods(run, points.array().isFinite().select(points, 0));
  model::Interpreter there = run.model.at(values);
  for (const model::Unknown& unknown : run.model.specification().unknowns) {
    const model::Expr term = log_density(unknown.prior, unknown.value, false);
    heights += there(sum_over(unknown.value->domain, term), places.rows(), 1);
  }
  return (heights.isFinite() && points.array().isFinite().rowwise().all())
      .select(heights, -unbounded);
}

/// Relabelling puts the two in order, which folds one side of the diagonal onto the other.
ArrayXd unnormalised_density(const FinishedRun& run, const ArrayX2d& places,
                             const ArrayX2d& draws) {
  const auto relative = [](const ArrayXd& logs, double peak) -> ArrayXd {
    return (logs - peak).unaryExpr([](double x) { return std::exp(x); });
  };
  const ArrayXd own = log_posteriors(run, places);
  if (!run.relabelled) return relative(own, own.maxCoeff());
  const ArrayXd swapped = log_posteriors(run, places.rowwise().reverse());
  const double peak = std::max(own.maxCoeff(), swapped.maxCoeff());
  const ArrayXd side = (places.col(1) - places.col(0)) * (draws.col(1) - draws.col(0)).mean();
  return (side > 0).select(relative(own, peak) + relative(swapped, peak), 0);
}

std::array<std::size_t, 2> places_in_result(const model::TableModel& model) {
  std::vector<std::size_t> places;
  std::size_t place = 0;
  for (const model::Quantity& quantity : model.specification().quantities) {
    for (int item = 0; item < model.selection().size(quantity.value->domain); ++item, ++place) {
      if (!quantity.derived) places.push_back(place);
    }
  }
  return {places.at(0), places.at(1)};
}

}  // namespace

std::optional<PosteriorGrid> posterior_grid(const FinishedRun& run) {
  const auto& unknowns = run.model.specification().unknowns;
  if (run.model.dimension() != 2 ||
      unknowns.front().simplex_size + unknowns.back().simplex_size > 0) {
    return std::nullopt;
  }
  const Index cells = cells_along(run);
  const ArrayX2d draws = as_columns(run.reported);
  // Relabelling may carry a value beyond the support of its own prior.
  const ArrayX2d edges = run.relabelled ? ArrayX2d(0, 2) : support_corners(run.model);
  const ArrayXd x = axis_of(draws.col(0), edges.col(0), cells);
  const ArrayXd y = axis_of(draws.col(1), edges.col(1), cells);
  ArrayX2d places(cells * cells, 2);
  for (Index i = 0; i < places.rows(); ++i) places.row(i) << x(i % cells), y(i / cells);
  ArrayXd density = unnormalised_density(run, places, draws);
  density /= density.sum() * (x(1) - x(0)) * (y(1) - y(0));
  if (!density.allFinite()) return std::nullopt;  // The chains never moved.
  return PosteriorGrid{places_in_result(run.model),
                       {x.begin(), x.end()},
                       {y.begin(), y.end()},
                       {density.begin(), density.end()}};
}

}  // namespace kilochain
