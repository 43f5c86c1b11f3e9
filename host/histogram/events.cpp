#include "host/histogram/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kilochain::histogram {
namespace {

/// A value within this many steps of a grid's node, or of the point between two, is on it.
constexpr double grid_tolerance = 1e-4;
/// Bursts at irregular times also make heaps, but not this many on one grid.
constexpr std::ptrdiff_t fewest_heaps_on_grid = 8;

/// A grid that passes through the commonest value.
class StepGrid {
 public:
  StepGrid(const std::vector<Tie>& ties, double step)
      : origin_(std::ranges::max_element(ties, {}, &Tie::rows)->value), step_(step) {}

  double nearest(double x) const {
    return origin_ + step_ * std::floor((x - origin_) / step_ + 0.5 + grid_tolerance);
  }
  bool holds(double x) const {
    return std::abs(x - nearest(x)) <= grid_tolerance * step_ + float_noise(x);
  }

 private:
  double origin_;
  double step_;
};

/// Where some values have more digits than others, each heap of the others gets a narrow cell, and
/// would make a spike. This finds their step, or gives 0.
double step_of_heaps(const std::vector<Tie>& ties, Blocks& result) {
  const double step = find_rounding(ties, false).step;
  if (step == least_gap(ties)) return 0;
  const StepGrid grid(ties, step);
  const auto is_heap = [&](const Tie& tie) { return tie.rows > 1 && grid.holds(tie.value); };
  if (std::ranges::count_if(ties, is_heap) < fewest_heaps_on_grid) {
    result.warnings.push_back(fmt::format(
        "Many values of '{}' lie in heaps, about {:.3g} apart. If those come from rounding, give "
        "that step as the resolution, or narrow blocks will show them.",
        result.column, step));
    return 0;
  }
  result.warnings.push_back(fmt::format(
      "Many values of '{}' were rounded to {:.6g} and others were not, so all were rounded alike. "
      "A resolution of 0 takes them as they are.",
      result.column, step));
  return step;
}

/// A value halfway between two nodes goes to the upper one, and the edge follows it.
Cells<RateBlock> rounded_cells(const Axis& axis, double step) {
  const StepGrid grid(axis.ties, step);
  Cells<RateBlock> cells;
  double node = grid.nearest(axis.sorted.front()) - step;
  for (const Tie& tie : axis.ties) {
    if (const double next = grid.nearest(tie.value); next > node) {
      cells.edges.push_back(std::min((node + next) / 2, tie.value));
      cells.data.emplace_back();
      node = next;
    }
    cells.data.back().count += static_cast<double>(tie.rows);
  }
  cells.edges.push_back(node + step / 2);
  return cells;
}

Cells<RateBlock> recorded_cells(const Axis& axis) {
  Cells<RateBlock> cells{.data = {}, .edges = midpoint_edges(axis)};
  if (axis.ties.size() < axis.sorted.size()) {
    const double step = least_gap(axis.ties);
    cells.edges.front() -= step / 2;
    cells.edges.back() += step / 2;
  }
  cells.data.reserve(axis.ties.size());
  for (const Tie& tie : axis.ties) cells.data.push_back({static_cast<double>(tie.rows)});
  return cells;
}

}  // namespace

Cells<RateBlock> event_cells(const Axis& axis, std::optional<double> resolution, Blocks& result) {
  if (!resolution && result.tied > 0) resolution = step_of_heaps(axis.ties, result);
  // A step under every gap, or under the precision of the values, would merge nothing.
  const double noise = float_noise(std::max(-axis.sorted.front(), axis.sorted.back()));
  if (resolution > noise && resolution > least_gap(axis.ties)) result.resolution = *resolution;
  Cells<RateBlock> cells =
      result.resolution > 0 ? rounded_cells(axis, result.resolution) : recorded_cells(axis);
  for (std::size_t i = 0; i < cells.data.size(); ++i) {
    cells.data[i].exposure = cells.edges[i + 1] - cells.edges[i];
  }
  return cells;
}

}  // namespace kilochain::histogram
