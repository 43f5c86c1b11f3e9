// Reading a result. A kc_posterior is the address of a kilochain::Result.
#include <limits>

#include "host/c/handles.hpp"

using namespace kilochain;
using namespace kilochain::c;

namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

const char* written(const kc_result& result, std::optional<std::string>& kept,
                    const std::function<std::string()>& write) {
  const std::lock_guard lock(result.writing);
  if (!kept) kept = write();
  return kept->c_str();
}

/// An empty fit stands in for none.
const Result& fit_of(const kc_posterior* posterior) {
  static const Result none;
  return posterior != nullptr ? *reinterpret_cast<const Result*>(posterior) : none;
}

const Histogram& histogram_of(const kc_result* result) {
  static const Histogram none;
  return result != nullptr && result->outcome.histogram != nullptr ? *result->outcome.histogram
                                                                   : none;
}

const Parameter* parameter_of(const kc_posterior* posterior, size_t index) {
  const std::vector<Parameter>& parameters = fit_of(posterior).parameters;
  return index < parameters.size() ? &parameters[index] : nullptr;
}

const std::vector<double>& kept_draws_of(const kc_result* result) {
  static const std::vector<double> none;
  const Rejection* rejection = result != nullptr ? result->outcome.rejection : nullptr;
  return rejection != nullptr ? rejection->draws : none;
}

const Observed& observed_of(const kc_posterior* posterior, size_t index) {
  static const Observed none;
  const std::vector<Observed>& observed = fit_of(posterior).predictions.observed;
  return index < observed.size() ? observed[index] : none;
}

template <class T>
const T* counted(const std::vector<T>& values, size_t per_draw, size_t* draws) {
  if (draws != nullptr) *draws = values.empty() ? 0 : values.size() / per_draw;
  return values.empty() ? nullptr : values.data();
}

}  // namespace

void kc_result_free(kc_result* result) { delete result; }

kc_status kc_result_json(const kc_result* result, const char** json) {
  return guarded([&] {
    *required(json, "json") = nullptr;
    const kc_result& whole = *required(result, "result");
    *json = written(whole, whole.json, whole.outcome.json);
  });
}

kc_status kc_result_text(const kc_result* result, const char** text) {
  return guarded([&] {
    *required(text, "text") = nullptr;
    const kc_result& whole = *required(result, "result");
    *text = written(whole, whole.text, whole.outcome.text);
  });
}

size_t kc_bins(const kc_result* result) { return histogram_of(result).counts.size(); }
const double* kc_bin_edges(const kc_result* result) { return histogram_of(result).edges.data(); }
const uint64_t* kc_bin_counts(const kc_result* result) {
  return histogram_of(result).counts.data();
}
const double* kc_bin_heights(const kc_result* result) {
  return histogram_of(result).heights.data();
}
const double* kc_bin_errors(const kc_result* result) { return histogram_of(result).errors.data(); }

size_t kc_kept(const kc_result* result) { return kept_draws_of(result).size(); }
const double* kc_kept_draws(const kc_result* result) { return kept_draws_of(result).data(); }

size_t kc_result_posteriors(const kc_result* result) {
  return result != nullptr ? result->outcome.fits.size() : 0;
}

const kc_posterior* kc_result_posterior(const kc_result* result, size_t index) {
  if (index >= kc_result_posteriors(result)) return nullptr;
  return reinterpret_cast<const kc_posterior*>(result->outcome.fits[index]);
}

const kc_posterior* kc_result_best(const kc_result* result) {
  return result != nullptr ? kc_result_posterior(result, result->outcome.best) : nullptr;
}

size_t kc_parameters(const kc_posterior* posterior) { return fit_of(posterior).parameters.size(); }

const char* kc_parameter_name(const kc_posterior* posterior, size_t parameter) {
  const Parameter* found = parameter_of(posterior, parameter);
  return found != nullptr ? found->name.c_str() : nullptr;
}

double kc_parameter_mean(const kc_posterior* posterior, size_t parameter) {
  const Parameter* found = parameter_of(posterior, parameter);
  return found != nullptr ? found->estimate.mean : unknown;
}

double kc_parameter_sd(const kc_posterior* posterior, size_t parameter) {
  const Parameter* found = parameter_of(posterior, parameter);
  return found != nullptr ? found->estimate.sd : unknown;
}

const double* kc_parameter_draws(const kc_posterior* posterior, size_t parameter) {
  const Parameter* found = parameter_of(posterior, parameter);
  return found != nullptr ? found->draws.data() : nullptr;
}

size_t kc_chains(const kc_posterior* posterior) { return fit_of(posterior).sampling.chains; }

size_t kc_draws_per_chain(const kc_posterior* posterior) {
  return fit_of(posterior).sampling.draws_per_chain;
}

const uint8_t* kc_diverging(const kc_posterior* posterior) {
  return fit_of(posterior).sampling.diverging.data();
}

double kc_log_evidence(const kc_posterior* posterior) {
  const std::optional<LogEvidence>& evidence = fit_of(posterior).log_evidence;
  return evidence ? evidence->value.value_or(unknown) : unknown;
}

double kc_log_evidence_error(const kc_posterior* posterior) {
  const std::optional<LogEvidence>& evidence = fit_of(posterior).log_evidence;
  return evidence && evidence->value ? evidence->error : unknown;
}

size_t kc_rows(const kc_posterior* posterior) { return fit_of(posterior).rows.used.size(); }

const size_t* kc_row_indices(const kc_posterior* posterior) {
  return fit_of(posterior).rows.numbers().data();
}

size_t kc_components(const kc_posterior* posterior) { return fit_of(posterior).components.size(); }

const float* kc_probabilities(const kc_posterior* posterior) {
  return fit_of(posterior).rows.probabilities.data();
}

size_t kc_observed(const kc_posterior* posterior) {
  return fit_of(posterior).predictions.observed.size();
}

const char* kc_observed_name(const kc_posterior* posterior, size_t observed) {
  if (observed >= kc_observed(posterior)) return nullptr;
  return observed_of(posterior, observed).name.c_str();
}

size_t kc_observed_size(const kc_posterior* posterior, size_t observed) {
  return observed_of(posterior, observed).values.size();
}

const double* kc_observed_values(const kc_posterior* posterior, size_t observed) {
  return observed_of(posterior, observed).values.data();
}

const uint8_t* kc_labels(const kc_posterior* posterior, size_t observed, size_t* draws) {
  const Observed& found = observed_of(posterior, observed);
  return counted(found.labels, found.values.size(), draws);
}

const double* kc_posterior_predictive(const kc_posterior* posterior, size_t observed,
                                      size_t* draws) {
  const Observed& found = observed_of(posterior, observed);
  return counted(found.posterior_predictive, found.values.size(), draws);
}

const double* kc_prior_predictive(const kc_posterior* posterior, size_t observed, size_t* draws) {
  const Observed& found = observed_of(posterior, observed);
  return counted(found.prior_predictive, found.values.size(), draws);
}

const double* kc_parameter_prior(const kc_posterior* posterior, size_t parameter, size_t* draws) {
  static const std::vector<double> none;
  const auto& prior = fit_of(posterior).predictions.prior;
  return counted(parameter < prior.size() ? prior[parameter] : none, 1, draws);
}
