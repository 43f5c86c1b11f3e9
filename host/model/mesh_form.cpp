#include "host/model/mesh_form.hpp"

#include <algorithm>

#include "host/model/differentiate.hpp"
#include "host/model/integral.hpp"
#include "host/model/parts.hpp"

namespace kilochain::model {
namespace {

/// Takes the errors, and all that follows them, off the distribution.
std::optional<MeshForm::Survey> peel_survey(const Observation& observation,
                                            Distribution& population) {
  std::vector<Effect>& effects = population.effects;
  const auto errors = std::ranges::find(effects, Effect::Kind::measured, &Effect::kind);
  if (errors == effects.end()) return std::nullopt;
  const Expr x = observation.value;
  MeshForm::Survey survey{x,
                          fabs(errors->arguments[0]),
                          fabs(errors->arguments[1]),
                          Interval::everything(*x.graph),
                          population.limit.value_or(x.constant(0)),
                          observation.weight.value_or(x.constant(1))};
  for (auto effect = errors + 1; effect != effects.end(); ++effect) {
    if (effect->kind != Effect::Kind::truncated) return std::nullopt;
    survey.cut = survey.cut.within({effect->arguments[0], effect->arguments[1]});
  }
  for (const Expr given : {x, survey.minus, survey.plus, survey.cut.low, survey.cut.high}) {
    if (given->varies) return std::nullopt;
  }
  effects.erase(errors, effects.end());
  population.limit.reset();
  return survey;
}

Expr mass_within(const Parts& population, const Interval& range) {
  std::vector<Expr> terms;
  terms.reserve(population.parts.size());
  for (const Part& part : population.parts) {
    terms.push_back(
        exp(population.log_normaliser + part.log_weight + part.within(range).log_survival()));
  }
  return reduce(Op::add, terms);
}

}  // namespace

std::optional<MeshForm> find_mesh_form(const Specification& model, const Posterior& posterior) {
  if (model.observations.size() != 1 || model.observations[0].joint) return std::nullopt;
  const Observation& observation = model.observations[0];
  const Expr pointwise = posterior.pointwise[0];
  if (pointwise->domain != per_row || cost_of(pointwise) == 1) return std::nullopt;
  Distribution population = observation.distribution;
  population.rewrite([&](Expr x) { return posterior.in_coordinates(x); });
  const auto survey = peel_survey(observation, population);
  if (!survey ||
      std::ranges::any_of(population.expressions(), [](Expr x) { return x->domain != whole; })) {
    return std::nullopt;
  }

  MeshForm form{observation.weighted(pointwise), *survey, extent_of(population), {}};
  const Parts parts = parts_of(population);
  for (const Part& part : parts.parts) {
    const Interval own = support_of(*part.family, part.arguments).within(part.of_true.range);
    if (own.low->varies || own.high->varies) return std::nullopt;
    form.ends.insert(form.ends.end(), {own.low, own.high});
    ++form.components;
    form.steep_at_one |= part.family->law == kernels::Law::beta;
    form.steep_at_zero |= form.steep_at_one || part.family->law == kernels::Law::gamma;
  }

  Graph& graph = *model.graph;
  const auto leaf = [&](int index) { return graph.leaf(Op::argument, index, per_row); };
  const Interval all = Interval::everything(graph);
  form.span = {graph.fresh(Op::setting, whole), graph.fresh(Op::setting, whole)};
  form.leaves = {leaf(0), leaf(1), leaf(2), leaf(3)};
  form.density = exp(log_density(population, detach(form.leaves.place), false));
  form.below = mass_within(parts, {all.low, form.span.low});
  form.above = mass_within(parts, {form.span.high, all.high});
  return form;
}

Posterior MeshForm::rewritten(Posterior posterior) const {
  const auto sum = [](Expr term) { return term.graph->make(Op::row_sum, {term}); };
  const auto pulled = [&](Expr pull, Expr value) {
    return sum(guarded_multiply(detach(pull), value));
  };
  posterior.log_likelihood = sum(row_term);
  const Expr tangent = pulled(leaves.pull, density) + pulled(leaves.pull_below, below) +
                       pulled(leaves.pull_above, above);
  std::vector<Expr> coordinates;
  coordinates.reserve(posterior.coordinates.size());
  for (const Coordinate& coordinate : posterior.coordinates) coordinates.push_back(coordinate.leaf);
  Derivatives derivatives = differentiate(posterior.log_likelihood + tangent, coordinates);
  posterior.likelihood_gradient = std::move(derivatives.gradient);
  posterior.rounding_correction = derivatives.rounding_correction;
  return posterior;
}

}  // namespace kilochain::model
