// A change to any of these structs is a change of `format_version`, in journal.cpp.
#include "host/checkpoint/results.hpp"

#include "host/checkpoint/archive.hpp"

namespace kilochain::checkpoint {

KILOCHAIN_FIELDS(NameParts, base, index, grouping, group)
KILOCHAIN_FIELDS(Parameter, name, derived, estimate, diagnostics, draws, parts)
KILOCHAIN_FIELDS(NamedEstimate, name, estimate)
KILOCHAIN_FIELDS(Component, family, weight, arguments, rows)
KILOCHAIN_FIELDS(Divisions, column, boundaries, density_minima)
KILOCHAIN_FIELDS(Mode, weight, means)
KILOCHAIN_FIELDS(BlankColumn, name, rows)
KILOCHAIN_FIELDS(Join, table, on, unmatched, unused)
KILOCHAIN_FIELDS(Preparation, joins, where, left_out, notes)
KILOCHAIN_FIELDS(Rows, used, skipped, blanks, probabilities, component, preparation, original)
KILOCHAIN_FIELDS(Sampling, device, precision, rows_summed, seed, chains, draws_per_chain,
                 divergences, evaluations, leapfrog_steps, hmc_acceptance, jump_acceptance, sampler,
                 diverging)
KILOCHAIN_FIELDS(LogEvidence, value, error, method)
KILOCHAIN_FIELDS(Loo, elpd, p_loo, pointwise, draws, k_limit, good, bad, very_bad, worst)
KILOCHAIN_FIELDS(FittedDensity, x, mean, quantiles, components)
KILOCHAIN_FIELDS(Observed, name, per_row, discrete, components, values, counts, labels,
                 posterior_predictive, prior_predictive, density)
KILOCHAIN_FIELDS(PosteriorGrid, parameters, x, y, density)
KILOCHAIN_FIELDS(FoldedOrbit, period, probability, phase, velocity, error, group, group_labels,
                 curve_phase, curve)
KILOCHAIN_FIELDS(Periodogram, period, gain, false_alarm_gain)
KILOCHAIN_FIELDS(RegressionAxis, name, logarithmic, values, low, high)
KILOCHAIN_FIELDS(Regression, x, y, limits, curve_x, curve, scatter)
KILOCHAIN_FIELDS(Predictions, observed, label_draws_per_chain, posterior_draws_per_chain,
                 prior_draws, prior, grid, orbits, residual_periodogram, regression)
KILOCHAIN_FIELDS(Result, parameters, components, modes, log_evidence, criteria, loo, divisions,
                 rows, predictions, relabelled, converged, interrupted, warnings, sampling, seconds,
                 out_of_time)

std::string encode_result(const Result& result, std::string heading) {
  Encoder encoder{std::move(heading)};
  encoder(result);
  return std::move(encoder.bytes);
}

Result decode_result(std::string_view bytes) {
  Result result;
  decode(bytes, result);
  return result;
}

}  // namespace kilochain::checkpoint
