#include "host/cli/fitting.hpp"

#include <fmt/core.h>

#include "host/cli/number_option.hpp"
#include "host/cli/signals.hpp"

namespace kilochain::cli {
namespace {

void add_sampling_options(CLI::App& parser, Options& options) {
  add_run_options(parser, options.seed, options.device, options.threads);
  add_number_option(parser, "--ess", options.ess, {1, 1e9},
                    fmt::format("Effective draws of every parameter (default {})", options.ess));
  add_number_option(parser, "--chains", options.chains, {1, 1 << 20},
                    "Chains, rounded up to a multiple of 32 (default: automatic)");
  add_choice_option(parser, "--sampler", options.sampler, sampler_names, "How the chains move");
  add_choice_option(parser, "--evidence", options.evidence, evidence_method_names,
                    "How to find ln Z");
  parser.add_flag_callback(
      "--no-relabel", [&] { options.relabel = false; }, "Report mixture parameters as drawn");
  parser.add_flag("--criteria", options.criteria, "Find the maximum likelihood, AIC and BIC");
  parser.add_flag("--loo", options.loo, "Cross-validate, leaving out one row at a time");
}

void add_prediction_options(CLI::App& parser, PredictionOptions& predict) {
  const auto add = [&](const std::string& name, int& draws, const std::string& help) {
    add_number_option(parser, name, draws, {1, every_draw}, help)->needs("--out");
  };
  add("--labels", predict.labels, "Save N draws of each row's component");
  add("--posterior-predictive", predict.posterior, "Save N tables simulated from the posterior");
  add("--prior-predictive", predict.prior, "Save N draws from the prior, each with its table");
}

}  // namespace

void add_fitting_options(CLI::App& parser, FittingArguments& arguments) {
  add_table_options(parser, arguments);
  add_sampling_options(parser, arguments.options);
  add_output_options(parser, arguments);
  add_prediction_options(parser, arguments.options.predict);
}

Options reporting_to(ProgressBar& bar, Options options) {
  options.progress = [&bar](const Progress& progress) {
    bar.update(progress);
    return !interrupt_requested();
  };
  defer_first_interrupt();
  return options;
}

}  // namespace kilochain::cli
