#include "host/predict/orbit_curves.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/model/orbit_starts.hpp"

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

constexpr int curve_points = 241;
constexpr Index most_folded_rows = 5000;
constexpr double most_cycles = 2e4;
constexpr int periodogram_points = 1500;

model::ParameterValues draws_at(const model::ParameterValues& all,
                                const std::vector<Index>& which) {
  model::ParameterValues values;
  for (const model::Values& one : all) values.emplace_back(one(which, Eigen::all));
  return values;
}

std::vector<Index> evenly_among(Index total, Index wanted) {
  std::vector<Index> chosen(std::min(total, wanted));
  for (Index i = 0; i < std::ssize(chosen); ++i) chosen[i] = i * total / std::ssize(chosen);
  return chosen;
}

Index likeliest_draw(model::TableModel& model, const model::ParameterValues& values) {
  model::Interpreter drawn = model.at(values);
  ArrayXd heights = ArrayXd::Zero(values[0].rows());
  for (const model::Observation& observation : model.specification().observations) {
    const model::Expr term = log_density(observation.distribution, observation.value, true);
    heights += drawn(sum_over(observation.domain(), term), heights.size(), 1);
  }
  Index best = 0;
  heights.maxCoeff(&best);
  return best;
}

/// The inferior conjunction nearest to the epoch, where the true anomaly is pi / 2 - omega.
double conjunction(const model::Orbit& orbit, model::Interpreter& best) {
  const double e = best(orbit.e)(0);
  const double half = std::numbers::pi / 4 - best(orbit.omega)(0) / 2;
  const double anomaly = 2 * std::atan(std::sqrt((1 - e) / (1 + e)) * std::tan(half));
  const double turns = (anomaly - e * std::sin(anomaly)) / (2 * std::numbers::pi);
  return std::remainder(turns - best(orbit.phase())(0), 1) * best(orbit.period)(0);
}

FoldedOrbit fold_orbit(model::TableModel& model, const model::Orbit& orbit,
                       const model::Series& series, const model::ParameterValues& one,
                       const model::ParameterValues& many) {
  model::Interpreter best = model.at(one);
  FoldedOrbit folded{.period = best(orbit.period)(0)};
  const double origin = conjunction(orbit, best);
  const auto& groupings = model.selection().groupings;
  if (!groupings.empty()) folded.group_labels = groupings[0].labels;
  for (const Index i : evenly_among(series.time.size(), most_folded_rows)) {
    folded.phase.push_back(std::remainder((series.time(i) - origin) / folded.period, 1));
    folded.velocity.push_back(series.value(i));
    folded.error.push_back(1 / std::sqrt(series.weight(i)));
    folded.group.push_back(groupings.empty() ? 0 : groupings[0].of_row[series.rows[i]]);
  }

  // Draws at another peak of the periodogram would be out of step with these rows.
  const ArrayXd frequencies = model.at(many)(orbit.period, many[0].rows(), 1).inverse();
  std::vector<Index> in_step;
  for (Index i = 0; i < frequencies.size(); ++i) {
    if (std::abs(frequencies(i) - 1 / folded.period) * series.span() < 0.5) in_step.push_back(i);
  }
  folded.probability =
      static_cast<double>(in_step.size()) / static_cast<double>(frequencies.size());
  model::Interpreter drawn = model.at(draws_at(many, in_step));
  for (const double phase : ArrayXd::LinSpaced(curve_points, -0.5, 0.5)) {
    model::Orbit then = orbit;
    then.time = orbit.epoch() + (origin + phase * folded.period);
    ArrayXd velocities = drawn(then.velocity(), std::ssize(in_step), 1);
    std::ranges::sort(velocities);
    folded.curve_phase.push_back(phase);
    for (std::size_t level = 0; level < quantile_percents.size(); ++level) {
      const double place = quantile_percents[level] / 100 * static_cast<double>(in_step.size());
      folded.curve[level].push_back(velocities(static_cast<Index>(place)));
    }
  }
  return folded;
}

/// Noise alone gives a gain above z with probability W e^-z sqrt(z), where W is the highest
/// frequency times sqrt(4 pi) times the sd of the times (Baluev 2008).
double gain_of_false_alarm(double probability, const ArrayXd& time, double highest) {
  const double w = highest * std::sqrt(4 * std::numbers::pi * (time - time.mean()).square().mean());
  double z = 10;
  for (int i = 0; i < 8; ++i) z = std::log((1 + w * std::sqrt(z)) / probability);
  return z;
}

/// From twice the span down to the typical gap between rows, or further for a fitted period.
Periodogram periodogram_of(const model::Series& residuals, double shortest_fitted) {
  ArrayXd gaps = residuals.time;
  std::ranges::sort(gaps);
  gaps = (gaps.tail(gaps.size() - 1) - gaps.head(gaps.size() - 1)).eval();
  std::ranges::sort(gaps);
  const double span = residuals.span();
  const double shortest = std::clamp(std::min(gaps(gaps.size() / 2), shortest_fitted / 3),
                                     span / most_cycles, span / 4);
  const double lowest = 0.5 / span;
  const double growth = std::log(1 / (shortest * lowest)) / periodogram_points;
  std::vector<model::TrialOrbit> trials;
  for (double f = lowest; f < 1 / shortest; f += std::min(0.1 / span, f * growth))
    trials.push_back({.frequency = f});
  const double scatter = std::sqrt(residuals.weight.inverse().mean());
  fit_trial_orbits(residuals, 1e3 * scatter, trials);

  Periodogram result{.false_alarm_gain = gain_of_false_alarm(0.01, residuals.time, 1 / shortest)};
  for (auto first = trials.begin(); first != trials.end();) {
    const double edge = first->frequency * (1 + growth);
    const auto last =
        std::find_if(first, trials.end(), [&](auto& t) { return t.frequency > edge; });
    const auto highest = std::ranges::max_element(first, last, {}, &model::TrialOrbit::gain);
    result.period.push_back(1 / highest->frequency);
    result.gain.push_back(highest->gain);
    first = last;
  }
  return result;
}

}  // namespace

void add_orbit_curves(const FinishedRun& run, Predictions& predictions) {
  model::TableModel& model = run.model;
  if (model.orbits().empty()) return;
  const Index wanted =
      std::clamp<Index>(400'000 / model.selection().size(model::per_row), 16, 1000);
  const model::ParameterValues many = draws_at(run.reported, evenly_among(run.draws(), wanted));
  const model::ParameterValues one = draws_at(many, {likeliest_draw(model, many)});
  model::Series residuals;
  for (const model::Orbit& orbit : model.orbits()) {
    const auto is_whole = [](model::Expr x) { return x->domain == model::whole; };
    if (!std::ranges::all_of(orbit.elements(), is_whole)) continue;
    model::Series series = series_without(model.specification(), model.constants(), one, orbit);
    if (series.time.size() < 2 || !(series.span() > 0)) continue;
    predictions.orbits.push_back(fold_orbit(model, orbit, series, one, many));
    residuals = std::move(series);
    residuals.value -= model.at(one)(orbit.velocity()).row(0)(residuals.rows).transpose();
  }
  if (predictions.orbits.empty()) return;
  predictions.residual_periodogram = periodogram_of(
      residuals, std::ranges::min(predictions.orbits, {}, &FoldedOrbit::period).period);
}

}  // namespace kilochain
