// The public entry for a likelihood that the caller computes.
#include <limits>

#include "host/fit/pipeline.hpp"
#include "host/fit/supervision.hpp"
#include "host/model/specification.hpp"
#include "kilochain/density.hpp"

namespace kilochain {
namespace {

/// One row, under a name that no model can spell.
Table stand_in_table() {
  return {"the data, which only your likelihood function sees", {Column("\n", std::vector{0.0})}};
}

Options options_for(const Likelihood& likelihood, Options options) {
  if (!likelihood.evaluate) throw InputError("the likelihood has no function");
  if (!likelihood.has_gradient &&
      (options.sampler == SamplerChoice::hmc || options.sampler == SamplerChoice::nuts)) {
    throw InputError(
        "the samplers 'hmc' and 'nuts' need the likelihood's gradient; give one, or use 'auto'");
  }
  if (options.loo) throw InputError("leaving out rows needs a table and a model that observes it");
  if (likelihood.on_device) {
    if (options.device == DeviceChoice::cpu)
      throw InputError("a likelihood that takes device pointers cannot run on the CPU");
    options.device = DeviceChoice::cuda;
  }
  return options;
}

}  // namespace

std::vector<std::string> parameter_names(const ModelText& priors) {
  const Table table = stand_in_table();
  const model::Specification model = model::specify(priors, table, model::LikelihoodFrom::caller);
  std::vector<std::string> names;
  names.reserve(model.unknowns.size());
  for (const model::Unknown& unknown : model.unknowns) names.push_back(unknown.name);
  return names;
}

Result fit(const Likelihood& likelihood, const ModelText& priors, const Options& options) {
  const Table table = stand_in_table();
  Result result = supervise(
      options_for(likelihood, options),
      [&] {
        return checkpoint::identify("fit of a likelihood function", table, {&priors, 1}, options);
      },
      [&](const Options& lent) { return fit_rows(table, priors, lent, {}, &likelihood); });
  result.rows = {};
  if (result.criteria) result.criteria->bic = std::numeric_limits<double>::quiet_NaN();
  return result;
}

}  // namespace kilochain
