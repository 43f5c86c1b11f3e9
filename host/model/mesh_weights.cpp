#include "host/model/mesh_weights.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "host/model/mesh_edges.hpp"
#include "kernels/mesh.hpp"

namespace kilochain::model {
namespace {

using kernels::MeshSlots;
using kernels::MeshSum;
using AtNodes = Eigen::Array<double, MeshSlots::nodes, 1>;

/// The most that a row's estimated error may be, as a share of its likelihood.
constexpr double mesh_tolerance = 1e-4;
/// In errors. Beyond it, a row's weights are under 1.5e-8 of their peak.
constexpr double mesh_reach = 6;
/// A row's weights take about a kilobyte.
constexpr std::size_t most_mesh_rows = 1 << 17;

/// A function of the true value: the density of measuring `low`, or the chance of measuring from
/// `low` to `high`.
struct Response {
  bool is_density;
  double low;
  double high;
  double minus;
  double plus;

  bool is_exact() const { return minus + plus == 0; }
  double from() const { return low - mesh_reach * minus; }
  double to() const { return high + mesh_reach * plus; }
  double peak() const { return is_density ? std::sqrt(2 / std::numbers::pi) / (minus + plus) : 1; }

  double operator()(double t) const {
    if (t < from() || t > to()) return 0;
    if (is_exact()) return 1;
    if (!is_density) return measured_under(high, t) - measured_under(low, t);
    return t == low ? peak() : peak() * std::exp(-0.5 * std::pow((t - low) / side(low, t), 2));
  }

  /// Between these places it is as smooth as a polynomial of low degree. They are in order.
  std::vector<double> marks() const {
    std::vector<double> all;
    for (const double centre : {low, high}) {
      for (const double share : {0.0, 0.4, 0.7, 1.0})
        all.insert(all.end(),
                   {centre - share * mesh_reach * minus, centre + share * mesh_reach * plus});
    }
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }

 private:
  double side(double x, double t) const { return t > x ? plus : minus; }

  double measured_under(double x, double t) const {
    const double sd = side(x, t);
    const double across =
        t == x || std::abs(t - x) < mesh_reach * sd
            ? sd / (minus + plus) *
                  (t == x ? 1 : std::erfc(std::abs(t - x) / sd / std::numbers::sqrt2))
            : 0;
    return t > x ? across : 1 - across;
  }
};

/// For each degree k, (2 k + 1) times the sum of weight * P_k(place).
AtNodes legendre_sums(const AtNodes& place, const AtNodes& weight) {
  AtNodes sums;
  AtNodes last = AtNodes::Zero();
  AtNodes now = weight;
  for (int k = 0; k < MeshSlots::nodes; ++k) {
    sums(k) = (2 * k + 1) * now.sum();
    last = std::exchange(now, ((2 * k + 1) * place * now - k * last) * (1.0 / (k + 1)));
  }
  return sums;
}

/// Writes one MeshSum, in units of the response's peak.
class SumWriter {
 public:
  SumWriter(const std::vector<float>& edges, const Response& response)
      : edges_(edges), response_(response), marks_(response.marks()), unit_(response.peak()) {
    // A response far narrower than its panel need not fear a defect any more than a wide one.
    if (response.is_density) {
      const int panel = panel_at(response.low);
      unit_ = std::min(unit_, 10.0 / (edges[panel + 1] - edges[panel]));
    }
  }

  double unit() const { return unit_; }

  /// The population lies from `lowest` to `highest`.
  MeshSum write(double lowest, double highest, std::vector<kernels::MeshTerm>& terms) {
    add_bound(MeshSlots::defect, 1);
    if (response_.is_density && response_.is_exact()) {
      add_point();
    } else {
      for (int panel = panel_at(response_.from()); panel <= panel_at(response_.to()); ++panel)
        add_panel(panel, series_on(panel));
      add_outside(MeshSlots::below, edges_.front(), lowest);
      add_outside(MeshSlots::above, edges_.back(), highest);
    }
    const auto append = [&](const std::vector<kernels::MeshTerm>& own) {
      terms.insert(terms.end(), own.begin(), own.end());
      while (terms.size() % MeshSlots::terms_at_once != 0) terms.push_back({MeshSlots::defect, 0});
      return static_cast<int>(terms.size());
    };
    return {append({}), append(values_), append(bounds_)};
  }

 private:
  int panel_at(double t) const {
    return static_cast<int>(std::upper_bound(edges_.begin() + 1, edges_.end() - 1, t) -
                            edges_.begin() - 1);
  }

  void add_value(int slot, double weight) { values_.push_back({slot, static_cast<float>(weight)}); }
  void add_bound(int slot, double weight) {
    bounds_.push_back({slot, static_cast<float>(weight / mesh_tolerance)});
  }

  AtNodes series_on(int panel) const {
    static constexpr kernels::MeshRule rule;
    const Eigen::Map<const AtNodes> places(rule.place);
    const Eigen::Map<const AtNodes> weights(rule.weight);
    const double start = edges_[panel];
    const double length = edges_[panel + 1] - start;
    const double end = std::min<double>(edges_[panel + 1], marks_.back());
    AtNodes series = AtNodes::Zero();
    for (double from = std::max(start, response_.from()); from < end;) {
      const double to = std::min(end, *std::ranges::upper_bound(marks_, from));
      const AtNodes t = from + (to - from) / 2 * (1 + places);
      series += legendre_sums((t - start) * (2 / length) - 1,
                              (to - from) / length * weights * t.unaryExpr(std::cref(response_)));
      from = to;
    }
    return series;
  }

  /// The density's moments beyond the last are missing, and so is the error of the Gauss rule. Both
  /// are put at a share of the last two moments.
  void add_panel(int panel, AtNodes series) {
    series /= unit_;
    const double negligible = std::max(1e-5 * series(0), 1e-8);
    if (!(series(0) > negligible)) return;
    for (int k = 0; k < MeshSlots::nodes; ++k) {
      if (std::abs(series(k)) > negligible) add_value(MeshSlots::moment(panel, k), series(k));
    }
    add_bound(MeshSlots::roughness(panel),
              0.3 * series.tail<2>().abs().maxCoeff() + 0.003 * series(0));
  }

  /// At an edge the density may jump, so a value there gets no terms, and is left to the formula.
  void add_point() {
    const int panel = panel_at(response_.low);
    const double length = edges_[panel + 1] - edges_[panel];
    const double place = 2 * (response_.low - edges_[panel]) / length - 1;
    if (std::abs(place) > 1 - 1e-4) return;
    add_panel(panel, legendre_sums(AtNodes::Constant(place),
                                   AtNodes::Constant(1 / length / MeshSlots::nodes)));
  }

  /// The mass from the mesh's edge to the population's end may lie anywhere there.
  void add_outside(int slot, double edge, double end) {
    end = std::clamp(end, -1e300, 1e300);
    const double weight = response_(edge);
    double change = 0;
    for (const double mark : marks_) {
      const double t = std::clamp(mark, std::min(edge, end), std::max(edge, end));
      change =
          std::max({change, std::abs(response_(t) - weight), std::abs(response_(end) - weight)});
    }
    if (weight > 0) add_value(slot, weight / unit_);
    if (change > 0) add_bound(slot, change / unit_);
  }

  const std::vector<float>& edges_;
  Response response_;
  std::vector<double> marks_;
  double unit_;
  std::vector<kernels::MeshTerm> values_;
  std::vector<kernels::MeshTerm> bounds_;
};

}  // namespace

MeshWeights::MeshWeights(const MeshForm& form, Interpreter& constants)
    : lowest_(constants(form.extent.low)(0)), highest_(constants(form.extent.high)(0)) {
  const MeshForm::Survey& survey = form.survey;
  Eigen::Index rows = 1;
  for (const Expr column : {survey.value, survey.minus, survey.plus, survey.cut.low,
                            survey.cut.high, survey.limit, survey.count}) {
    columns_.push_back(&constants(column));
    rows = std::max(rows, columns_.back()->size());
  }
  MeshOutline outline{.values = {},
                      .low = highest_,
                      .high = lowest_,
                      .lowest = lowest_,
                      .highest = highest_,
                      .ends = {},
                      .components = form.components,
                      .steep_at_zero = form.steep_at_zero,
                      .steep_at_one = form.steep_at_one};
  for (const Expr end : form.ends) outline.ends.push_back(constants(end)(0));
  for (int row = 0; row < rows; ++row) {
    const Cells own = cells(row);
    outline.values.push_back(std::clamp(own.value, lowest_, highest_));
    for (const double x : {own.value, own.low, own.high}) {
      if (!std::isfinite(x)) continue;
      outline.low = std::min(outline.low, x - mesh_reach * own.minus);
      outline.high = std::max(outline.high, x + mesh_reach * own.plus);
    }
  }
  edges_ = mesh_edges(std::move(outline));
  if (edges_.empty()) return;
  constants.set(form.span.low, Values::Constant(1, 1, edges_.front()));
  constants.set(form.span.high, Values::Constant(1, 1, edges_.back()));
}

MeshWeights::Cells MeshWeights::cells(int row) const {
  const auto at = [&](int i) { return (*columns_[i])(columns_[i]->size() == 1 ? 0 : row); };
  return {at(0), at(1), at(2), at(3), at(4), at(5), at(6)};
}

PackedMesh MeshWeights::of(std::span<const int> rows) const {
  PackedMesh mesh;
  if (edges_.empty() || rows.size() > most_mesh_rows) return mesh;
  mesh.edges = edges_;
  std::map<std::array<double, 4>, MeshSum> cuts;
  for (const int row : rows) {
    const auto [x, minus, plus, low, high, limit, count] = cells(row);
    kernels::MeshRow& own = mesh.rows.emplace_back();
    if (!(low <= x && x <= high)) continue;
    SumWriter seen(edges_, {limit == 0, limit > 0 ? low : x, limit < 0 ? high : x, minus, plus});
    own.seen = seen.write(lowest_, highest_, mesh.terms);
    own.log_unit = static_cast<float>(std::log(seen.unit()));
    own.count = static_cast<float>(count);
    if (std::isinf(low) && std::isinf(high)) continue;
    const auto [cut, is_new] = cuts.try_emplace({low, high, minus, plus});
    if (is_new) {
      cut->second =
          SumWriter(edges_, {false, low, high, minus, plus}).write(lowest_, highest_, mesh.terms);
    }
    own.kept = cut->second;
  }
  return mesh;
}

}  // namespace kilochain::model
