#include "host/predict/predict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/io/memory.hpp"
#include "host/model/multi_normal.hpp"
#include "host/model/starts.hpp"
#include "host/predict/fitted_density.hpp"
#include "host/predict/orbit_curves.hpp"
#include "host/predict/posterior_grid.hpp"
#include "host/predict/regression.hpp"
#include "host/predict/row_draws.hpp"

namespace kilochain {
namespace {

using Eigen::Index;

bool is_discrete(const model::Distribution& distribution) {
  if (distribution.family != nullptr) return model::is_discrete(distribution.family->support);
  return std::ranges::all_of(distribution.components, is_discrete);
}

double bytes_needed(const model::TableModel& model, const PredictionOptions& request,
                    double kept_draws) {
  const double labels = std::min<double>(request.labels, kept_draws);
  const double simulated = std::min<double>(request.posterior, kept_draws) + request.prior;
  double bytes = 0;
  for (const model::Observation& observation : model.specification().observations) {
    bytes +=
        model.selection().size(observation.domain()) *
        (sizeof(double) * simulated + (observation.distribution.family == nullptr ? labels : 0));
  }
  // The result's copy, and the two or three that are worked on.
  for (const model::Quantity& quantity : model.specification().quantities) {
    bytes += 4.0 * sizeof(double) * request.prior * model.selection().size(quantity.value->domain);
  }
  return bytes;
}

/// The first draws of every chain, enough to make `wanted` in all.
DrawSet first_draws(const FinishedRun& run, int wanted) {
  const Index per_chain = (std::min<Index>(wanted, run.draws()) + run.chains - 1) / run.chains;
  DrawSet first{run.chains, per_chain, {}};
  for (const model::Values& all : run.reported)
    first.values.emplace_back(all.topRows(first.count()));
  return first;
}

void add_labels(const FinishedRun& run, int wanted, Predictions& predictions) {
  const auto is_mixture = [](const Observed& observed) { return observed.components > 0; };
  if (std::ranges::none_of(predictions.observed, is_mixture)) return;
  const DrawSet draws = first_draws(run, wanted);
  predictions.label_draws_per_chain = static_cast<int>(draws.per_chain);
  for (std::size_t i = 0; i < predictions.observed.size(); ++i) {
    if (is_mixture(predictions.observed[i]))
      predictions.observed[i].labels = draw_labels(run, i, draws);
  }
}

void add_posterior_predictive(const FinishedRun& run, int wanted, Predictions& predictions) {
  const DrawSet draws = first_draws(run, wanted);
  predictions.posterior_draws_per_chain = static_cast<int>(draws.per_chain);
  for (std::size_t i = 0; i < predictions.observed.size(); ++i) {
    predictions.observed[i].posterior_predictive =
        draw_observations(run, i, draws, Stream::posterior_predictive);
  }
}

void add_prior(const FinishedRun& run, int count, Predictions& predictions) {
  model::TableModel& model = run.model;
  RandomEngine random(run.target.options().seed, Stream::prior);
  const DrawSet draws{
      1, count,
      draw_from_prior(model.specification(), model.selection(), model.constants(), count, random)};
  predictions.prior_draws = count;
  model::Interpreter drawn = model.at(draws.values);
  for (const model::Quantity& quantity : model.specification().quantities) {
    const model::Values values =
        drawn(quantity.value, count, model.selection().size(quantity.value->domain));
    for (const auto& item : values.colwise())
      predictions.prior.emplace_back(item.begin(), item.end());
  }
  for (std::size_t i = 0; i < predictions.observed.size(); ++i) {
    predictions.observed[i].prior_predictive =
        draw_observations(run, i, draws, Stream::prior_predictive);
  }
}

void add_figures(const FinishedRun& run, Predictions& predictions) {
  for (std::size_t i = 0; i < predictions.observed.size(); ++i) {
    Observed& observed = predictions.observed[i];
    const model::Observation& observation = run.model.specification().observations[i];
    if (observation.joint && !observation.joint->has_exact_marginal(observation.axis)) continue;
    const auto is_zero = [](double count) { return count == 0; };
    if (!observed.counts.empty() && std::ranges::all_of(observed.counts, is_zero)) continue;
    observed.density = fitted_density(run, observation, observed);
  }
  predictions.grid = posterior_grid(run);
  add_orbit_curves(run, predictions);
  predictions.regression = regression_of(run);
}

}  // namespace

void check_predictions(const model::TableModel& model, const PredictionOptions& request,
                       double kept_draws) {
  if (std::min({request.labels, request.posterior, request.prior}) < 0) {
    throw InputError("a number of label, predictive or prior draws cannot be negative");
  }
  const double bytes = bytes_needed(model, request, kept_draws);
  // A checkpoint and the saved file each take a copy for a while.
  io::require_memory(2 * bytes, "the label, predictive and prior draws of the rows",
                     "ask for fewer");
}

std::vector<Observed> list_observed(model::TableModel& model, const PredictionOptions& request) {
  std::vector<Observed> list;
  if (!request.observed && !request.figures &&
      std::max({request.labels, request.posterior, request.prior}) == 0) {
    return list;
  }
  for (const model::Observation& observation : model.specification().observations) {
    const model::Values values =
        model.constants()(observation.value, 1, model.selection().size(observation.domain()));
    Observed& observed = list.emplace_back();
    observed.name = observation.name;
    observed.per_row = observation.domain() == model::per_row;
    observed.discrete = is_discrete(observation.distribution);
    observed.components = static_cast<int>(observation.distribution.components.size());
    observed.values.assign(values.data(), values.data() + values.size());
    if (const auto flag = observation.distribution.limit; flag || observation.weight) {
      const model::Expr measured = flag ? equal(*flag, 0) : observation.value.constant(1);
      const model::Values counts =
          model.constants()(observation.weighted(measured), 1, values.size());
      observed.counts.assign(counts.data(), counts.data() + counts.size());
    }
  }
  return list;
}

Predictions make_predictions(const FinishedRun& run) {
  const PredictionOptions& request = run.target.options().predict;
  check_predictions(run.model, request, static_cast<double>(run.draws()));
  Predictions predictions;
  predictions.observed = list_observed(run.model, request);
  if (request.labels > 0) add_labels(run, request.labels, predictions);
  if (request.posterior > 0) add_posterior_predictive(run, request.posterior, predictions);
  if (request.prior > 0) add_prior(run, request.prior, predictions);
  if (request.figures) add_figures(run, predictions);
  return predictions;
}

}  // namespace kilochain
