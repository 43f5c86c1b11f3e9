// kilochain fit DATA MODEL
#include <memory>
#include <string>

#include "host/cli/by_groups.hpp"
#include "host/cli/command.hpp"
#include "host/cli/delivery.hpp"
#include "host/cli/fitting.hpp"
#include "host/report/json.hpp"
#include "host/report/text.hpp"
#include "host/save/save.hpp"
#include "kilochain/fit.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* fit_examples =
    R"(A model has one statement a line. Names that it does not define are columns of DATA:
  mu ~ normal(0, 10)
  sigma ~ half_normal(3)
  observe log(radius) ~ normal(mu, sigma)

Examples:
  kilochain fit data/planets.csv data/planets.model
  kilochain fit data/planets.csv data/planets.model --ess 20000 --json
  kilochain fit data/planets.csv data/planets.model --out results
  kilochain fit data/planets.csv data/planets.model --by method)";

struct FitArguments : FittingArguments {
  std::string model;
};

Status run_fit(const FitArguments& arguments) {
  const Delivery delivery(arguments);
  const ModelText model = read_model(arguments.model);
  const Table table = load_table(arguments, arguments.options.threads, {&model, 1});
  if (!arguments.by.empty()) {
    return run_by_groups(arguments, [&](const By& by, const Options& options) {
      return fit_by(by, table, model, options);
    });
  }
  const Result result = with_progress(
      arguments.options, [&](const Options& options) { return fit(table, model, options); });
  const Report report{.text = summary_text(result, table),
                      .json = summary_json(result),
                      .warnings = result.warnings,
                      .save =
                          [&](const OutputFolder& folder) {
                            save(folder, result, table, model, arguments.options);
                          },
                      .trustworthy = result.converged,
                      .interrupted = result.interrupted,
                      .out_of_time = result.out_of_time};
  return delivery.deliver(report);
}

}  // namespace

Command add_fit_command(CLI::App& program) {
  const auto arguments = std::make_shared<FitArguments>();
  CLI::App* parser = program.add_subcommand("fit", "Fit a model to a table");
  add_fitting_options(*parser, *arguments);
  parser->add_option("MODEL", arguments->model, "A model file")->required()->type_name("");
  parser->footer(fit_examples);
  return {parser, [arguments] { return run_fit(*arguments); }};
}

}  // namespace kilochain::cli
