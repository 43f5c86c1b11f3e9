#include "host/column/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace kilochain {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A heap has at least 8 rows, and over 4 times as many as the values a step away. Poisson counts
/// of any mean do that to under 0.2% of the rows, so heaps that hold 1% are no accident. Fewer than
/// 8 of them could be narrow groups rather than a grid.
constexpr std::size_t least_heap_rows = 8;
constexpr std::size_t heap_contrast = 4;
constexpr double least_heaped_share = 0.01;
constexpr std::size_t fewest_heaps = 8;

/// The distance to the nearest other value with a comparable number of rows.
double distance_to_peer(const std::vector<Tie>& ties, std::ptrdiff_t index) {
  const Tie& own = ties[index];
  const auto is_peer = [&](const Tie& other) { return heap_contrast * other.rows >= own.rows; };
  const auto above = std::find_if(ties.begin() + index + 1, ties.end(), is_peer);
  const auto below = std::find_if(ties.rend() - index, ties.rend(), is_peer);
  return std::min(above == ties.end() ? infinity : above->value - own.value,
                  below == ties.rend() ? infinity : own.value - below->value);
}

/// The median spacing of the heaps that `known` does not explain, or 0 if there are too few.
double heap_spacing(const std::vector<Tie>& ties, std::size_t rows, Rounding known, bool relative) {
  std::vector<double> spacings;
  std::size_t heaped = 0;
  for (std::ptrdiff_t i = 0; i < std::ssize(ties); ++i) {
    if (ties[i].rows < least_heap_rows) continue;
    const double distance = distance_to_peer(ties, i);
    const double step = known.step + known.relative * ties[i].value;
    if (distance <= std::sqrt(2.0) * step || distance == infinity) continue;
    spacings.push_back(relative ? distance / ties[i].value : distance);
    heaped += ties[i].rows;
  }
  if (spacings.size() < fewest_heaps ||
      static_cast<double>(heaped) < least_heaped_share * static_cast<double>(rows)) {
    return 0;
  }
  const auto middle = spacings.begin() + std::ssize(spacings) / 2;
  std::ranges::nth_element(spacings, middle);
  return *middle;
}

}  // namespace

std::vector<Tie> ties_of(std::span<const double> sorted) {
  std::vector<Tie> ties;
  ties.reserve(sorted.size());
  for (const double value : sorted) {
    if (ties.empty() || value - ties.back().value > float_noise(value)) ties.push_back({value, 0});
    ++ties.back().rows;
  }
  return ties;
}

double least_gap(const std::vector<Tie>& ties) {
  double gap = infinity;
  for (std::size_t i = 1; i < ties.size(); ++i) {
    gap = std::min(gap, ties[i].value - ties[i - 1].value);
  }
  return gap;
}

Rounding find_rounding(const std::vector<Tie>& ties, bool on_log_scale) {
  if (ties.size() < 2) return {};
  std::size_t rows = 0;
  for (const Tie& tie : ties) rows += tie.rows;
  Rounding rounding{.step = least_gap(ties)};
  // Each round at least halves the number of heaps.
  for (;;) {
    const double spacing = heap_spacing(ties, rows, rounding, on_log_scale);
    if (spacing == 0) break;
    (on_log_scale ? rounding.relative : rounding.step) = spacing;
  }
  return rounding;
}

}  // namespace kilochain
