#include "host/model/orbit_starts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "host/model/starts.hpp"

namespace kilochain::model {
namespace {

using Eigen::Index;

/// Trial frequencies within 1 / span, the width of a peak.
constexpr double oversampling = 5;
constexpr double most_frequencies = 1e6;
constexpr Index most_series_rows = 2000;
/// Rows times trials of eccentric orbits. A few rows at a sharp periastron leave a sinusoid little
/// to show, and it is short series that need many trials.
constexpr double eccentric_work = 1.2e7;
constexpr double most_eccentric_trials = 2e5;
constexpr int followed_peaks = 24;

/// A mixture's first component stands for it, as the ordinary rows do beside outliers.
const Distribution* located_part(const Distribution& distribution) {
  if (distribution.family != nullptr)
    return distribution.family->location >= 0 ? &distribution : nullptr;
  return distribution.components.empty() ? nullptr : located_part(distribution.components[0]);
}

void append_kept(Eigen::ArrayXd& all, const Values& more, const std::vector<Index>& kept) {
  all.conservativeResize(all.size() + std::ssize(kept));
  all.tail(std::ssize(kept)) = more.row(0)(kept).transpose();
}

/// What the prior allows an orbit.
struct OrbitRanges {
  double least_frequency;
  double most_frequency;
  double amplitude;
  Values eccentricities;
};

OrbitRanges ranges_of(const Orbit& orbit, Interpreter& prior, Index draws) {
  const Values frequencies = prior(orbit.period, draws, 1).abs().inverse();
  Values amplitudes = prior(orbit.k, draws, 1).abs();
  std::ranges::sort(amplitudes.reshaped());
  return {frequencies.minCoeff(), frequencies.maxCoeff(), amplitudes(draws * 19 / 20),
          prior(orbit.e, draws, 1)};
}

/// The best trial of each peak, the likeliest first under a prior that is even in log period.
std::vector<TrialOrbit> best_distinct(std::vector<TrialOrbit> trials, double span, int count) {
  std::erase_if(trials, [](const TrialOrbit& trial) { return !std::isfinite(trial.log_ratio); });
  for (TrialOrbit& trial : trials) trial.log_ratio -= std::log1p(trial.frequency * span);
  const auto end = trials.begin() + std::min<Index>(std::ssize(trials), 400L * count);
  const auto cost = [](const TrialOrbit& trial) { return -trial.log_ratio; };
  std::ranges::nth_element(trials, end, {}, cost);
  std::ranges::stable_sort(trials.begin(), end, {}, cost);
  std::vector<TrialOrbit> best;
  for (auto trial = trials.begin(); trial != end && std::ssize(best) < count; ++trial) {
    const auto is_near = [&](const TrialOrbit& other) {
      return std::abs(other.frequency - trial->frequency) * span < 0.4 &&
             std::abs(other.e - trial->e) < 0.25;
    };
    if (std::ranges::none_of(best, is_near)) best.push_back(*trial);
  }
  return best;
}

/// Sinusoids on a grid, and then eccentric orbits: half near the grid's peaks, which may be their
/// harmonics, and half anywhere.
std::vector<TrialOrbit> scan_periods(const Series& series, const OrbitRanges& ranges, int count,
                                     RandomEngine& random) {
  const double span = series.span();
  const double low = ranges.least_frequency;
  const double width =
      std::min(ranges.most_frequency - low, most_frequencies / oversampling / span);
  std::vector<TrialOrbit> trials(static_cast<std::size_t>(width * span * oversampling) + 16);
  const double step = width / static_cast<double>(trials.size());
  double frequency = low - step * random.uniform();
  for (TrialOrbit& trial : trials) trial.frequency = frequency += step;
  fit_trial_orbits(series, ranges.amplitude, trials);
  const std::vector<TrialOrbit> peaks =
      best_distinct(std::move(trials), span, std::max(followed_peaks, count));
  if (peaks.empty()) return {};

  const double wanted =
      std::min(most_eccentric_trials, eccentric_work / static_cast<double>(series.time.size()));
  trials.assign(static_cast<std::size_t>(wanted), {});
  const double most_e = std::min(ranges.eccentricities.maxCoeff(), 0.95);
  const double least_e = std::clamp(ranges.eccentricities.minCoeff(), 0.0, most_e);
  for (TrialOrbit& trial : trials) {
    const double u = 2 * random.uniform() - 1;
    const double place = u * u * std::min(followed_peaks, static_cast<int>(peaks.size()));
    const double harmonic = std::max<double>(1, static_cast<double>(random.index(4)));
    trial.frequency = peaks[static_cast<std::size_t>(place)].frequency / harmonic +
                      (random.uniform() - 0.5) / span;
    if (u < 0 || trial.frequency < low || trial.frequency > low + width)
      trial.frequency = low + width * std::pow(random.uniform(), 2);
    trial.e = std::lerp(least_e, most_e, std::sqrt(random.uniform()));
    trial.phase = random.uniform();
  }
  fit_trial_orbits(series, ranges.amplitude, trials);
  std::vector<TrialOrbit> best = best_distinct(std::move(trials), span, count / 3);
  for (std::size_t i = 0; std::ssize(best) < count; ++i) {
    TrialOrbit& trial = best.emplace_back(peaks[i % peaks.size()]);
    const double shift = random.uniform();
    trial.e = std::lerp(least_e, most_e, 0.25 * random.uniform());
    trial.phase += shift;
    trial.omega -= 2 * std::numbers::pi * shift;
  }
  return best;
}

/// Sets the unknowns behind an orbit's elements, as far as each can be solved for.
class OrbitPlacer {
 public:
  OrbitPlacer(const Specification& model, Interpreter& constants, ParameterValues& values)
      : model_(model), constants_(constants), values_(values) {}

  void place(const Orbit& orbit, const std::vector<TrialOrbit>& trials) {
    const auto column = [&](double TrialOrbit::* field) -> Values {
      return Values::NullaryExpr(std::ssize(trials), 1, [&](Index i) { return trials[i].*field; });
    };
    aim(orbit.period, column(&TrialOrbit::frequency).inverse());
    aim(orbit.e, column(&TrialOrbit::e));
    aim(orbit.k, column(&TrialOrbit::k));
    const double turn = 2 * std::numbers::pi;
    aim_round(orbit.omega, column(&TrialOrbit::omega),
              Values::Constant(std::ssize(trials), 1, turn));
    // The mean longitude comes out right even if the periastron could not be set.
    const Values phase =
        column(&TrialOrbit::phase) + (column(&TrialOrbit::omega) - now(orbit.omega)) / turn;
    const Values period = now(orbit.period);
    aim_round(orbit.t_peri, now(orbit.epoch()) - phase * period, period);
  }

 private:
  Values now(Expr node) {
    return with_parameters(model_, constants_, values_)(node, values_[0].rows(), 1);
  }

  void aim(Expr node, const Values& target) {
    steer(model_, constants_, values_, node, target, claimed_);
    for (const int unknown : leaves_of({node}, Op::parameter)) claimed_.insert(unknown);
  }

  /// Of the targets a cycle apart, takes the one nearest to the middle of the present values, which
  /// are draws from the prior.
  void aim_round(Expr node, const Values& target, const Values& cycle) {
    aim(node, target + cycle * ((now(node).mean() - target) / cycle).round());
  }

  const Specification& model_;
  Interpreter& constants_;
  ParameterValues& values_;
  std::set<int> claimed_;
};

}  // namespace

std::vector<int> own_unknowns(const std::vector<Orbit>& orbits, const Orbit& orbit) {
  std::vector<int> own = leaves_of(orbit.elements(), Op::parameter);
  for (const Orbit& other : orbits) {
    if (other.period == orbit.period) continue;
    for (const int unknown : leaves_of(other.elements(), Op::parameter)) std::erase(own, unknown);
  }
  return own;
}

Series series_without(const Specification& model, Interpreter& constants,
                      const ParameterValues& draw, const Orbit& orbit) {
  Series series;
  const Expr velocity = orbit.velocity();
  for (const Observation& observation : model.observations) {
    const Distribution* part = located_part(observation.distribution);
    if (part == nullptr || observation.value->domain != per_row) continue;
    const auto location_at = [&](double value) {
      return model.graph->substitute(part->arguments[part->family->location], [&](Expr x) {
        return x == velocity ? std::optional(x.constant(value)) : std::nullopt;
      });
    };
    if (location_at(0) == location_at(1)) continue;
    Interpreter at = with_parameters(model, constants, draw);
    const Values time = at(orbit.time - orbit.epoch());
    const Expr factor = location_at(1) - location_at(0);
    const Values value = at((observation.value - location_at(0)) / factor, 1, time.size());
    const Values weight = at(square(factor / part->arguments[part->family->scale]), 1, time.size());
    std::vector<Index> kept;
    for (Index row = 0; row < time.size(); ++row) {
      if (std::isfinite(time(row) + value(row) + weight(row)) && weight(row) > 0)
        kept.push_back(row);
    }
    series.rows.insert(series.rows.end(), kept.begin(), kept.end());
    append_kept(series.time, time, kept);
    append_kept(series.value, value, kept);
    append_kept(series.weight, weight, kept);
  }
  return series;
}

ParameterValues replace_each_orbit(const Specification& model, const Selection& selection,
                                   Interpreter& constants, const ParameterValues& base, int count,
                                   RandomEngine& random) {
  constexpr int range_draws = 4096;
  const ParameterValues drawn = draw_from_prior(model, selection, constants, range_draws, random);
  Interpreter prior = with_parameters(model, constants, drawn);
  const std::vector<Orbit> orbits = model.fitted_orbits();
  ParameterValues starts;
  for (const Orbit& orbit : orbits) {
    Series series = series_without(model, constants, base, orbit);
    if (series.time.size() == 0 || !(series.span() > 0)) continue;
    if (series.time.size() > most_series_rows) {
      std::vector<Index> rows(most_series_rows);
      std::ranges::generate(rows, [&] { return random.index(series.time.size()); });
      series = {series.time(rows), series.value(rows), series.weight(rows)};
    }
    const auto trials = scan_periods(series, ranges_of(orbit, prior, range_draws), count, random);
    if (trials.empty()) continue;
    ParameterValues values;
    for (const Values& one : base) values.emplace_back(one.replicate(count, 1));
    for (const int unknown : own_unknowns(orbits, orbit))
      values[unknown] = drawn[unknown].topRows(count);
    OrbitPlacer(model, constants, values).place(orbit, trials);
    append_draws(starts, values);
  }
  return starts;
}

void append_draws(ParameterValues& values, const ParameterValues& more) {
  values.resize(more.size());
  for (std::size_t i = 0; i < more.size(); ++i) {
    values[i].conservativeResize(values[i].rows() + more[i].rows(), more[i].cols());
    values[i].bottomRows(more[i].rows()) = more[i];
  }
}

}  // namespace kilochain::model
