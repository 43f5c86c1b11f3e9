// Climbs prior * likelihood^T for rising T. The prior keeps the climbers within its support, and
// its pull costs about 1 / T in ln L at a bound and 1 / T^2 elsewhere.
#include "host/criteria/maximum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/criteria/spread_draws.hpp"
#include "host/model/collapse.hpp"

namespace kilochain {
namespace {

using Eigen::Index;

constexpr Index finalists = kernels::block_chains;
constexpr double search_temperature = 1e2;
/// The search ends once a hundredfold temperature adds less than this to ln L.
constexpr double settled_rise = 1e-3;
constexpr double none = std::numeric_limits<double>::quiet_NaN();

struct Candidates {
  Points points;  ///< likeliest first
  double best = none;
};

/// Of each kind. Where the search has found one peak and no mixture, half as many do.
int count_of_starts(const Exploration& found) {
  return found.peaks.size() == 1 && !found.labellings.folds() ? 32 : 64;
}

class Maximiser {
 public:
  Maximiser(const SampledPosterior& posterior, model::TableModel& model)
      : target_(posterior.target),
        model_(model),
        rule_(posterior.sampler.precision().extent == Extent::fitted_rule ? Extent::fitted_rule
                                                                          : Extent::fine_rule),
        starts_(count_of_starts(posterior.found)),
        draws_(spread_draws(posterior, starts_)),
        scale_(posterior.found.peaks.front().shape.scale().cwiseMax(robust_scale(draws_))) {}

  double run() {
    const Points found = climb_from(varied_starts(), Extent::search_rows, search_temperature);
    Candidates leaders = likeliest(stacked(found, draws_));
    for (const double temperature : {1e4, 1e6, 1e8, 1e10, 1e12}) {
      if (leaders.points.rows() == 0) break;
      const double before = leaders.best;
      leaders = likeliest(climb_from(leaders.points, rule_, temperature));
      if (temperature >= 1e6 && std::abs(leaders.best - before) < settled_rise) return leaders.best;
    }
    return none;
  }

 private:
  static Points stacked(const Points& top, const Points& bottom) {
    Points both(top.rows() + bottom.rows(), top.cols());
    both.topRows(top.rows()) = top;
    both.bottomRows(bottom.rows()) = bottom;
    return both;
  }

  /// The likelihood may be highest where the prior leaves the posterior no mass.
  Points varied_starts() {
    RandomEngine random(target_.options().seed, Stream::search);
    const Points from_prior = model_.prior_draws(starts_ / 2, random);
    return stacked(draws_, stacked(from_prior, model_.starts_at_data(starts_ / 2, random)));
  }

  Points climb_from(const Points& starts, Extent extent, double temperature) {
    const std::vector<Summit> summits = climb(target_, extent, false, starts, scale_, temperature);
    Points points(std::ssize(summits), starts.cols());
    for (Index i = 0; i < points.rows(); ++i) points.row(i) = summits[i].position;
    return points;
  }

  /// Judged on the whole table in float64, whatever stood in for it during the climb.
  Candidates likeliest(const Points& points) {
    if (points.rows() == 0) return {points};
    const Eigen::ArrayXd heights =
        Population(target_, Extent::all_rows, static_cast<int>(points.rows()))
            .evaluate(points, false)
            .log_likelihood();
    const auto collapses = find_collapses(model_, points, model::Unbounded::likelihood);
    std::vector<Index> order;
    for (Index i = 0; i < points.rows(); ++i) {
      if (std::isfinite(heights(i)) && collapses[i].empty()) order.push_back(i);
    }
    std::ranges::stable_sort(order, {}, [&](Index i) { return -heights(i); });
    order.resize(std::min(std::ssize(order), finalists));
    return {points(order, Eigen::all), order.empty() ? none : heights(order.front())};
  }

  Target& target_;
  model::TableModel& model_;
  Extent rule_;  ///< a fitted one only if it has passed the sampler's checks
  int starts_;
  Points draws_;
  Eigen::VectorXd scale_;
};

/// A Dirichlet vector has a coordinate for each element, but its elements add up to 1.
int free_parameters(const model::TableModel& model) {
  const std::vector<model::Unknown>& unknowns = model.specification().unknowns;
  int count = model.dimension();
  for (int i = 0; i < std::ssize(unknowns); ++i) {
    if (unknowns[i].simplex_size > 0 && unknowns[i].simplex_first == i) --count;
  }
  return count;
}

}  // namespace

Criteria find_criteria(const SampledPosterior& posterior, model::TableModel& model,
                       std::vector<std::string>& cautions) {
  const double best = Maximiser(posterior, model).run();
  if (std::isnan(best)) {
    cautions.emplace_back(
        "The likelihood kept growing from every start, as when a scale shrinks onto one value, so "
        "there is no maximum likelihood, AIC or BIC.");
  }
  const int k = free_parameters(model);
  const double rows = model.selection().total_weight();
  return {best, k, 2 * k - 2 * best, k * std::log(rows) - 2 * best};
}

}  // namespace kilochain
