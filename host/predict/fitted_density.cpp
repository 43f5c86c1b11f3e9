#include "host/predict/fitted_density.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "host/diagnostics/summary.hpp"
#include "host/model/integral.hpp"
#include "host/model/simulator.hpp"
#include "host/model/tiled_nodes.hpp"

namespace kilochain {
namespace {

using Eigen::Index;
using model::Expr;
using model::Values;

constexpr int even_points = 160;
constexpr int points_at_data = 32;
constexpr std::size_t most_points = 1000;
constexpr int most_halvings = 24;
/// A step is halved while its width times its change in height exceeds this.
constexpr double most_step_area = 0.001;
constexpr Index most_averaged_rows = 512;
constexpr Index rows_at_once = 32;

bool differs_by_row(const model::Distribution& distribution) {
  return std::ranges::any_of(distribution.expressions(),
                             [](Expr x) { return x->domain != model::whole; });
}

/// At most `most` rows, at evenly spaced ranks of their values.
std::vector<int> rows_by_rank(const std::vector<double>& values, Index most) {
  const Index rows = std::ssize(values);
  const Index stride = rows / (64 * most) + 1;
  std::vector<int> order;
  for (Index row = 0; row < rows; row += stride) order.push_back(static_cast<int>(row));
  std::ranges::stable_sort(order, {}, [&](int row) { return values[row]; });
  std::vector<int> chosen(std::min(rows, most));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] = order[(2 * i + 1) * order.size() / (2 * chosen.size())];
  }
  return chosen;
}

/// The same among the rows of the histogram, each as often as it counts there.
std::vector<int> rows_to_average(const Observed& observed, Index most) {
  if (observed.counts.empty()) return rows_by_rank(observed.values, most);
  std::vector<int> order = model::run_of_rows(0, std::ssize(observed.values));
  std::ranges::stable_sort(order, {}, [&](int row) { return observed.values[row]; });
  const double step =
      std::reduce(observed.counts.begin(), observed.counts.end()) / static_cast<double>(most);
  std::vector<int> chosen;
  double owed = step / 2;
  for (const int row : order) {
    for (owed += observed.counts[row]; owed > step; owed -= step) chosen.push_back(row);
  }
  return chosen;
}

/// The curve is that of the rows which are not limits.
model::Distribution without_limits(model::Distribution distribution) {
  distribution.limit.reset();
  return distribution;
}

/// Each component's weight times its density at the probe; or the one density.
std::vector<Expr> density_terms(const model::Distribution& distribution, Expr probe) {
  if (distribution.family != nullptr) return {exp(log_density(distribution, probe, false))};
  std::vector<Expr> terms = component_levels(distribution, probe);
  for (Expr& term : terms) term = exp2(term);
  return terms;
}

struct Height {
  Estimate total;
  Eigen::ArrayXd components;
};

/// The density at any point, over a sample of the draws and of the rows.
class DensityProbe {
 public:
  DensityProbe(const FinishedRun& run, const model::Observation& observation,
               const Observed& observed)
      : run_(run),
        distribution_(without_limits(observation.distribution)),
        labelled_(&observation.counted() == run.model.specification().reported_mixture()),
        cost_(cost_of(log_density(distribution_, observation.value, false))),
        rows_(
            differs_by_row(distribution_)
                ? rows_to_average(observed, std::max(most_averaged_rows / cost_, 2 * rows_at_once))
                : std::vector{0}),
        draws_(std::min<Index>(run.draws(), affordable_draws())),
        terms_(run.model.selection(), run.model.at(sample()),
               density_terms(distribution_, model::probe_leaf(*observation.value.graph))) {
    for (auto first = rows_.begin(); first != rows_.end();) {
      const auto last = first + std::min(rows_at_once, rows_.end() - first);
      const model::Tile tile{0, draws_, {std::exchange(first, last), last}};
      tiles_.emplace_back(tile, terms_.unprobed(tile));
    }
  }

  Height operator()(double x) const {
    const Index count = std::max<Index>(1, std::ssize(distribution_.components));
    Values parts = Values::Zero(draws_, count);
    for (const auto& [tile, known] : tiles_) {
      const std::vector<Values> terms = terms_({0, draws_, tile.rows, x}, known);
      for (Index k = 0; k < count; ++k) parts.col(k) += terms[k].rowwise().sum();
    }
    parts /= static_cast<double>(rows_.size());
    for (Index i = 0; labelled_ && i < draws_; ++i) {
      parts.row(i) = parts(i, run_.assignment.row(chosen(i))).eval();
    }
    const Eigen::ArrayXd total = parts.rowwise().sum();
    return {estimate_of({total.data(), static_cast<std::size_t>(draws_)}), parts.colwise().mean()};
  }

  /// The middle 95% of new values, as a distance from `centre`.
  double reach_from(double centre) const {
    const model::Simulator simulate(distribution_);
    const model::TiledNodes inputs(run_.model.selection(), run_.model.at(sample()),
                                   simulate.inputs());
    RandomEngine random(0, Stream::checks);
    const Values values = simulate(inputs({0, draws_, rows_}), random);
    const auto quantiles =
        estimate_of({values.data(), static_cast<std::size_t>(values.size())}).quantiles;
    const double reach = std::max(centre - quantiles.front(), quantiles.back() - centre);
    return reach > 0 ? reach : 1;
  }

 private:
  Index affordable_draws() const {
    if (std::ssize(rows_) <= rows_at_once) return 1024;
    return cost_ > 1 ? 128 : 256;
  }

  /// Evenly through the run, and through every chain in turn.
  Index chosen(Index i) const {
    return i * run_.draws() / draws_ / run_.chains * run_.chains + i % run_.chains;
  }

  model::ParameterValues sample() const {
    model::ParameterValues values;
    for (const Values& all : run_.as_drawn) {
      values.emplace_back(Values::NullaryExpr(
          draws_, all.cols(), [&](Index i, Index item) { return all(chosen(i), item); }));
    }
    return values;
  }

  const FinishedRun& run_;
  model::Distribution distribution_;
  bool labelled_;
  int cost_;  ///< A density that needs quadratures gets fewer rows and draws.
  std::vector<int> rows_;
  Index draws_;
  model::TiledNodes terms_;
  std::vector<std::pair<model::Tile, model::TiledNodes::Unprobed>> tiles_;
};

/// Even steps across the data and a margin, and some of the data themselves.
std::vector<double> first_points(const DensityProbe& probe, const Observed& observed) {
  const auto [least, most] = std::ranges::minmax(observed.values);
  const double margin =
      most > least
          ? (most - least) * std::max(0.08, 2.0 / static_cast<double>(observed.values.size()))
          : 1.5 * probe.reach_from(least);
  const double low = observed.discrete ? std::max(0.0, std::floor(least - margin)) : least - margin;
  const double high = observed.discrete ? std::ceil(most + margin) : most + margin;
  std::vector<double> points;
  for (int i = 0; i <= even_points; ++i) {
    const double x = std::lerp(low, high, static_cast<double>(i) / even_points);
    points.push_back(observed.discrete ? std::round(x) : x);
  }
  for (const int row : rows_by_rank(observed.values, points_at_data))
    points.push_back(observed.values[row]);
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points;
}

using Curve = std::map<double, Height>;

/// The middles of the steps that are too coarse.
std::vector<double> further_points(const Curve& curve, bool discrete) {
  std::vector<double> points;
  for (auto left = curve.begin(), right = std::next(left); right != curve.end(); ++left, ++right) {
    const double area =
        (right->first - left->first) * std::abs(right->second.total.mean - left->second.total.mean);
    const double middle = std::midpoint(left->first, right->first);
    const double x = discrete ? std::floor(middle) : middle;
    if (area > most_step_area && !curve.contains(x)) points.push_back(x);
  }
  return points;
}

Curve trace(const FinishedRun& run, const DensityProbe& probe, const Observed& observed) {
  Curve curve;
  std::vector<double> points = first_points(probe, observed);
  for (int halvings = 0; halvings <= most_halvings && !points.empty(); ++halvings) {
    if (curve.size() + points.size() > most_points) break;
    std::vector<Height> heights(points.size());
    tbb::parallel_for(std::size_t{0}, points.size(), [&](std::size_t i) {
      heights[i] = probe(points[i]);
      run.report(static_cast<double>(halvings) / most_halvings);
    });
    for (std::size_t i = 0; i < points.size(); ++i) curve[points[i]] = std::move(heights[i]);
    points = further_points(curve, observed.discrete);
  }
  return curve;
}

}  // namespace

FittedDensity fitted_density(const FinishedRun& run, const model::Observation& observation,
                             const Observed& observed) {
  Curve curve = trace(run, DensityProbe(run, observation, observed), observed);
  // Counts that cannot occur, such as a bernoulli's 2.
  while (observed.discrete && curve.size() > 1 && curve.rbegin()->second.total.mean == 0) {
    curve.erase(std::prev(curve.end()));
  }
  FittedDensity density;
  density.components.resize(observed.components);
  for (const auto& [x, height] : curve) {
    density.x.push_back(x);
    density.mean.push_back(height.total.mean);
    for (std::size_t i = 0; i < density.quantiles.size(); ++i)
      density.quantiles[i].push_back(height.total.quantiles[i]);
    for (int k = 0; k < observed.components; ++k)
      density.components[k].push_back(height.components(k));
  }
  return density;
}

}  // namespace kilochain
