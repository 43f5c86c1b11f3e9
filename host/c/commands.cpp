// The calls that make a result.
#include "host/c/handles.hpp"

using namespace kilochain;
using namespace kilochain::c;

namespace {

kc_status record_outcome(const Outcome& outcome) {
  if (!outcome.unsaved.empty()) return record(KC_FAILED, outcome.unsaved.c_str());
  const auto status = static_cast<kc_status>(outcome.status());
  if (outcome.out_of_time) return record(status, "out of time; the result is incomplete");
  if (outcome.interrupted) return record(status, "interrupted; the result is incomplete");
  if (outcome.trustworthy) return record(status, "");
  std::string reasons = "The result is not to be trusted.";
  for (const std::string& warning : outcome.warnings) reasons += " " + warning;
  return record(status, reasons.c_str());
}

template <class Call>
kc_status run(kc_result** result, const Call& call) noexcept {
  const kc_status status = create(result, call);
  return status != KC_OK ? status : guarded([&] { return record_outcome((*result)->outcome); });
}

SharedTable table_of(const kc_table* table) { return required(table, "table")->table; }

Likelihood likelihood_of(kc_likelihood function, void* context, int flags) {
  required(function, "likelihood");
  if ((flags & ~(KC_HAS_GRADIENT | KC_ON_DEVICE)) != 0) throw InputError("unknown flags");
  const auto evaluate = [=](const Batch& from) {
    const kc_batch batch{from.points,         from.parameters, from.stride, from.values,
                         from.log_likelihood, from.gradient,   from.stream};
    if (const int code = function(&batch, context); code != 0) {
      throw std::runtime_error("the likelihood returned " + std::to_string(code));
    }
  };
  return {evaluate, (flags & KC_HAS_GRADIENT) != 0, (flags & KC_ON_DEVICE) != 0};
}

}  // namespace

kc_status kc_fit(const kc_table* table, const kc_model* model, const kc_options* options,
                 kc_result** result) {
  return run(result, [&] {
    return calls::fit(table_of(table), required(model, "model")->text, request_of(options));
  });
}

kc_status kc_compare(const kc_table* table, const kc_model* const* models, size_t count,
                     const kc_options* options, kc_result** result) {
  return run(result, [&] {
    std::vector<ModelText> texts(count);
    for (size_t i = 0; i < count; ++i) {
      texts[i] = required(required(models, "models")[i], "models[i]")->text;
    }
    return calls::compare(table_of(table), texts, request_of(options));
  });
}

kc_status kc_mixture(const kc_table* table, const kc_options* options, kc_result** result) {
  return run(result, [&] { return calls::mixture(table_of(table), request_of(options)); });
}

kc_status kc_columns(const kc_table* table, kc_result** result) {
  return run(result, [&] { return calls::columns(*table_of(table)); });
}

kc_status kc_blocks(const kc_table* table, const kc_options* options, kc_result** result) {
  return run(result, [&] { return calls::blocks(table_of(table), request_of(options)); });
}

kc_status kc_knuth(const kc_table* table, const kc_options* options, kc_result** result) {
  return run(result, [&] { return calls::knuth(table_of(table), request_of(options)); });
}

kc_status kc_reject(const kc_options* options, kc_result** result) {
  return run(result, [&] { return calls::reject(request_of(options)); });
}

kc_status kc_report(const char* folder, const kc_options* options) {
  return guarded([&] { calls::report(required(folder, "folder"), request_of(options).keywords); });
}

kc_status kc_fit_likelihood(kc_likelihood likelihood, void* context, int flags,
                            const kc_model* priors, const kc_options* options, kc_result** result) {
  return run(result, [&] {
    return calls::fit_likelihood(likelihood_of(likelihood, context, flags),
                                 required(priors, "priors")->text, request_of(options));
  });
}
