#include "host/model/linearity.hpp"

#include <algorithm>

namespace kilochain::model {
namespace {

/// Whether it is a polynomial of degree 1 at most in the parameters.
bool is_affine(Expr root) {
  const Graph& graph = *root.graph;
  const auto is_fixed = [&](int id) { return !graph[id].varies; };
  return std::ranges::all_of(graph.closure({root}, is_fixed), [&](int id) {
    if (is_fixed(id)) return true;
    const std::vector<int>& inputs = graph[id].inputs;
    switch (graph[id].op) {
      case Op::parameter:
      case Op::add:
      case Op::subtract:
      case Op::negate:
      case Op::gather: return true;
      case Op::multiply: return std::ranges::any_of(inputs, is_fixed);
      case Op::divide: return is_fixed(inputs[1]);
      case Op::where: return is_fixed(inputs[0]);
      default: return false;
    }
  });
}

bool is_one_of(const Distribution& distribution, std::initializer_list<std::string_view> names) {
  return !distribution.is_surveyed() && !distribution.circular &&
         std::ranges::count(names, distribution.name()) > 0;
}

/// The argument in which the log density is smooth and concave, behind its usual link.
std::optional<Expr> predictor_of(const Distribution& seen) {
  if (is_one_of(seen, {"normal", "lognormal"})) return seen.arguments[0];
  if (!is_one_of(seen, {"bernoulli", "binomial", "poisson"})) return std::nullopt;
  const Expr mean = seen.arguments.back();
  if (mean->op != (seen.name() == "poisson" ? Op::exp : Op::logistic)) return std::nullopt;
  return mean.input(0);
}

}  // namespace

Linearity linearity_of(const Specification& model) {
  if (model.observations.size() != 1 || model.observations[0].joint) return Linearity::none;
  const Distribution& seen = model.observations[0].distribution;
  const std::optional<Expr> predictor = predictor_of(seen);
  if (!predictor || !is_affine(*predictor)) return Linearity::none;
  const std::vector<int> coefficients = leaves_of({*predictor}, Op::parameter);
  const auto is_coefficient = [&](int i) { return std::ranges::count(coefficients, i) > 0; };

  const bool has_noise = seen.family->scale >= 0 && seen.arguments[1]->varies;
  if (has_noise) {
    const Expr noise = seen.arguments[1];
    if (noise->op != Op::parameter || noise->domain != whole || is_coefficient(noise->index))
      return Linearity::none;
  }
  bool nested = false;
  for (int i = 0; i < std::ssize(model.unknowns); ++i) {
    const Distribution& prior = model.unknowns[i].prior;
    const bool concave = is_one_of(prior, {"normal", "half_normal", "exponential", "uniform"});
    const bool suits_a_scale = is_one_of(
        prior, {"half_cauchy", "gamma", "inverse_gamma", "lognormal", "log_uniform", "rayleigh"});
    if (!concave && (is_coefficient(i) || !suits_a_scale)) return Linearity::none;
    if (std::ranges::none_of(prior.arguments, [](Expr x) { return x->varies; })) continue;
    if (prior.name() != "normal" || !is_affine(prior.arguments[0])) return Linearity::none;
    nested = true;
  }
  if (nested) return coefficients.size() == 1 ? Linearity::one_way : Linearity::multilevel;
  return has_noise ? Linearity::noisy : Linearity::concave;
}

}  // namespace kilochain::model
