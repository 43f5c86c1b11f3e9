#include "host/fit/divisions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/diagnostics/summary.hpp"
#include "host/fit/mixture_curves.hpp"
#include "host/fit/zeros.hpp"

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::Index;
using model::Distribution;
using model::Expr;
using model::Op;

constexpr double least_probability = 0.5;

/// The observed expression as a function of its one column.
class Axis {
 public:
  Axis(model::TableModel& model, Expr observed, int column)
      : constants_(model.constants()),
        observed_(observed),
        column_(observed.graph->leaf(Op::column, column, model::per_row)),
        unknown_(observed.graph->leaf(Op::parameter, -1, model::whole)),
        function_(observed.graph->substitute(observed, [&](Expr x) -> std::optional<Expr> {
          if (x == column_) return unknown_;
          return x->domain == model::whole ? std::optional(x) : std::nullopt;
        })) {}

  const model::Values& observed() const { return constants_(observed_); }

  /// NaN where there is no inverse.
  ArrayXd to_column(const ArrayXd& values) const {
    return constants_.for_draws()
        .solve(function_, unknown_, values)
        .value_or(model::Values::Constant(values.size(), 1, std::nan("")));
  }

  /// `solve` takes one branch of a square or an absolute value, so try it on some rows.
  bool is_invertible() const {
    const auto rows = Eigen::seq(0, Eigen::last, observed().size() / 64 + 1);
    const ArrayXd cells = constants_(column_).reshaped()(rows);
    const ArrayXd error = to_column(observed().reshaped()(rows)) - cells;
    return (error.abs() <= 1e-8 * cells.abs().maxCoeff()).all();
  }

 private:
  model::Interpreter& constants_;
  Expr observed_;
  Expr column_;
  Expr unknown_;
  Expr function_;
};

/// Even steps across the data, and finer ones across each component.
ArrayXd scan_points(const Distribution& mixture, const std::vector<Component>& components,
                    const model::Values& data) {
  const double low = data.minCoeff();
  const double high = data.maxCoeff();
  std::vector<double> points;
  for (int i = 0; i <= 24; ++i) points.push_back(std::lerp(low, high, i / 24.0));
  for (std::size_t k = 0; k < components.size(); ++k) {
    const model::Family* family = mixture.components[k].family;
    if (family == nullptr || family->location < 0) {
      for (Index i = 0; i < 32; ++i) points.push_back(data(i * data.size() / 32));
      continue;
    }
    const auto median = [&](int which) {
      return components[k].arguments[which].estimate.quantiles[quantile_percents.size() / 2];
    };
    for (const double z : {-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0}) {
      const double point = median(family->location) + z * median(family->scale);
      points.push_back(family->of_logarithm ? std::exp(point) : point);
    }
  }
  std::erase_if(points, [&](double point) { return !(point >= low && point <= high); });
  std::ranges::sort(points);
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return Eigen::Map<const ArrayXd>(points.data(), std::ssize(points));
}

/// Averages over a few draws, at each of the points.
struct Scan {
  ArrayXd points;
  ArrayXd log_density;
  ArrayXXd levels;  ///< [point][label]
  Eigen::ArrayXi likeliest;

  /// `curves` holds each of its draws once for every point.
  Scan(ArrayXd where, MixtureCurves curves) : points(std::move(where)), likeliest(points.size()) {
    const Index size = points.size();
    const Index draws = curves.size() / size;
    const ArrayXXd all = curves.levels(points.replicate(draws, 1));
    const Shares shares(all);
    log_density = Shares(shares.log_sum().reshaped(size, draws)).log_sum();
    levels = ArrayXXd::Zero(size, all.cols());
    ArrayXXd probabilities = levels;
    for (Index draw = 0; draw < draws; ++draw) {
      levels += all.middleRows(draw * size, size);
      probabilities += shares.of.middleRows(draw * size, size);
    }
    for (Index i = 0; i < size; ++i) probabilities.row(i).maxCoeff(&likeliest(i));
  }
};

class Divider {
 public:
  Divider(const Axis& axis, const Scan& scan, MixtureCurves curves)
      : axis_(axis), scan_(scan), curves_(std::move(curves)) {}

  /// One for each two neighbouring runs of points that share a likeliest component.
  std::vector<Boundary> boundaries() {
    std::vector<Index> starts{0};
    for (Index i = 1; i < scan_.points.size(); ++i) {
      if (scan_.likeliest(i) != scan_.likeliest(i - 1)) starts.push_back(i);
    }
    starts.push_back(scan_.points.size());
    std::vector<Boundary> all;
    for (std::size_t run = 1; run + 1 < starts.size(); ++run) {
      all.push_back(boundary(starts[run - 1], starts[run], starts[run + 1]));
    }
    return ascending(all);
  }

  /// One for each fall of the density that a rise follows.
  std::vector<Landmark> minima() {
    const ArrayXd& level = scan_.log_density;
    const Index last = level.size() - 1;
    std::vector<Landmark> all;
    for (Index peak = 0, next = 0; peak < last; peak = std::max(next, peak + 1)) {
      Index dip = peak;
      while (dip < last && level(dip + 1) <= level(dip)) ++dip;
      for (next = dip; next < last && level(next + 1) > level(next);) ++next;
      if (peak < dip && dip < next) all.push_back(minimum(peak, dip, next));
    }
    return ascending(all);
  }

 private:
  /// Between the points of the two runs at which each component leads the other most.
  Boundary boundary(Index first, Index middle, Index end) {
    const int left = scan_.likeliest(first);
    const int right = scan_.likeliest(middle);
    const auto lead = [&](const ArrayXXd& levels) -> ArrayXd {
      return levels.col(right) - levels.col(left);
    };
    const ArrayXd scanned = lead(scan_.levels);
    const ArrayXd& x = scan_.points;
    const Bracket bracket{
        x(std::min_element(scanned.begin() + first, scanned.begin() + middle) - scanned.begin()),
        std::midpoint(x(middle - 1), x(middle)),
        x(std::max_element(scanned.begin() + middle, scanned.begin() + end) - scanned.begin())};
    const Landmark place =
        locate(bracket, [&](const ArrayXd& at) { return lead(curves_.levels(at)); });
    const ArrayXd ends = axis_.to_column(ArrayXd::LinSpaced(2, bracket.low, bracket.high));
    return ends(0) < ends(1) ? Boundary{place, left, right} : Boundary{place, right, left};
  }

  /// Between the steepest fall and the steepest rise.
  Landmark minimum(Index peak, Index dip, Index next_peak) {
    const Index steps = next_peak - peak;
    const ArrayXd x = scan_.points.segment(peak, steps + 1);
    const ArrayXd level = scan_.log_density.segment(peak, steps + 1);
    const ArrayXd density = (level - level.maxCoeff()).exp();
    const ArrayXd slope =
        (density.tail(steps) - density.head(steps)) / (x.tail(steps) - x.head(steps));
    const ArrayXd middles = (x.tail(steps) + x.head(steps)) / 2;
    const auto [fall, rise] = std::minmax_element(slope.begin(), slope.end());
    const Bracket bracket{middles(fall - slope.begin()), scan_.points(dip),
                          middles(rise - slope.begin())};
    const double h = 1e-4 * (bracket.high - bracket.low);
    return locate(bracket, [&](const ArrayXd& at) { return curves_.rise(at, h); });
  }

  Landmark locate(const Bracket& bracket, const DrawsFunction& function) {
    const ArrayXd places = axis_.to_column(zeros(bracket, curves_.size(), function));
    return {estimate_of({places.data(), static_cast<std::size_t>(places.size())}),
            static_cast<double>(places.size()) / static_cast<double>(curves_.size())};
  }

  /// Also drops the improbable ones.
  template <class Place>
  static std::vector<Place> ascending(std::vector<Place> places) {
    std::erase_if(places, [](const Landmark& place) {
      return place.probability < least_probability || std::isnan(place.position.mean);
    });
    std::ranges::sort(places, {}, [](const Landmark& place) { return place.position.mean; });
    return places;
  }

  const Axis& axis_;
  const Scan& scan_;
  MixtureCurves curves_;
};

/// The one column that is observed, if the true values' mixture is the same for all rows. Errors
/// and the whole mixture's cuts are left aside, but a component's own cut would change its share.
std::optional<int> divided_column(const model::Observation& observation) {
  const auto is_uneven = [&](const Distribution& part) {
    const auto by_row = [](Expr x) { return x->domain != model::whole; };
    const auto cuts = [](const model::Effect& e) {
      return e.kind != model::Effect::Kind::measured;
    };
    return std::ranges::any_of(part.arguments, by_row) ||
           std::ranges::any_of(part.weights, by_row) ||
           (&part != &observation.distribution && std::ranges::any_of(part.effects, cuts));
  };
  const std::vector<int> columns = leaves_of({observation.value}, Op::column);
  if (observation.value->domain != model::per_row || observation.value->varies ||
      columns.size() != 1 || observation.distribution.any(is_uneven)) {
    return std::nullopt;
  }
  return columns[0];
}

}  // namespace

std::optional<Divisions> find_divisions(model::TableModel& model,
                                        const model::ParameterValues& draws,
                                        const Assignment& assignment,
                                        const std::vector<Component>& components) {
  const model::Observation& observation = *model.specification().reported_mixture();
  const auto column = divided_column(observation);
  if (!column) return std::nullopt;
  const Axis axis(model, observation.value, *column);
  if (!axis.is_invertible()) return std::nullopt;

  const LevelFormulas formulas(observation.distribution);
  model::Interpreter drawn = model.at(draws);
  const auto curves_of = [&](const Eigen::ArrayXi& chosen) {
    return MixtureCurves(formulas, drawn, model.selection(), assignment, chosen);
  };
  const auto count = static_cast<int>(assignment.rows());
  const ArrayXd points = scan_points(observation.distribution, components, axis.observed());
  const Eigen::ArrayXi few = Eigen::ArrayXi::LinSpaced(std::clamp(count / 48, 1, 32), 0, count - 1);
  const Scan scan(points, curves_of(few.transpose().replicate(points.size(), 1).reshaped()));

  Divider divider(axis, scan, curves_of(Eigen::ArrayXi::LinSpaced(count, 0, count - 1)));
  return Divisions{model.selection().table->columns()[*column].name(), divider.boundaries(),
                   divider.minima()};
}

}  // namespace kilochain
