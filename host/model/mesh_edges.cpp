#include "host/model/mesh_edges.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/mesh.hpp"

namespace kilochain::model {
namespace {

/// No panel that comes within a distance d of this range is wider than `width` + `growth` d.
struct Focus {
  double low;
  double high;
  double width;
  double growth;

  double allowed(double from, double to) const {
    return width + growth * std::max({0.0, low - to, from - high});
  }
};

/// Stretches that hold equal shares of the sorted values.
std::vector<Focus> stretches_of_values(const std::vector<double>& values, std::size_t count) {
  const auto quantile = [&](std::size_t k) { return values[(values.size() - 1) * k / count]; };
  const double least = (quantile(count - 1) - quantile(1)) / (8.0 * static_cast<double>(count));
  std::vector<Focus> foci;
  for (std::size_t k = 0; k < count && least > 0; ++k) {
    foci.push_back(
        {quantile(k), quantile(k + 1), std::max(quantile(k + 1) - quantile(k), least), 0.4});
  }
  return foci;
}

void halve_panel(double from, double to, const std::vector<Focus>& foci,
                 std::vector<float>& edges) {
  const auto too_wide = [&](const Focus& focus) { return to - from > focus.allowed(from, to); };
  if (std::ranges::any_of(foci, too_wide)) {
    halve_panel(from, (from + to) / 2, foci, edges);
    halve_panel((from + to) / 2, to, foci, edges);
  } else if (edges.back() < static_cast<float>(to)) {
    edges.push_back(static_cast<float>(to));
  }
}

}  // namespace

std::vector<float> mesh_edges(MeshOutline outline) {
  std::vector<double>& values = outline.values;
  std::ranges::sort(values);
  const double margin = 2 * (values.back() - values.front());
  for (std::size_t count = std::min(4 + 2 * outline.components, 24); count > 2; count -= 2) {
    std::vector<Focus> foci = stretches_of_values(values, count);
    if (foci.empty()) break;
    // An exact value must not fall on the first or last edge.
    double low = std::max({outline.low - margin / 100, values.front() - margin, outline.lowest});
    double high = std::min({outline.high + margin / 100, values.back() + margin, outline.highest});
    // No polynomial follows a fractional power to its end, so the mesh stops just short of it.
    const double first = foci.front().width / (outline.steep_at_zero ? 1000 : 4);
    const double last = foci.back().width / 1000;
    if (outline.steep_at_zero && low >= 0) low = std::max(low, first);
    if (outline.steep_at_one && high <= 1) high = std::min(high, 1 - last);
    if (outline.lowest >= 0) foci.push_back({0, 0, first, 1.5});
    if (outline.steep_at_one) foci.push_back({1, 1, last, 1.5});
    if (!(low < high) || !std::isfinite(static_cast<float>(high - low))) break;

    std::vector<double> cuts = outline.ends;
    std::erase_if(cuts, [&](double end) { return !(low < end && end < high); });
    cuts.insert(cuts.end(), {low, high});
    std::ranges::sort(cuts);
    std::vector<float> edges{static_cast<float>(low)};
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i)
      halve_panel(cuts[i], cuts[i + 1], foci, edges);
    if (edges.size() > 1 && edges.size() <= kernels::MeshSlots::most_panels + 1) return edges;
  }
  return {};
}

}  // namespace kilochain::model
