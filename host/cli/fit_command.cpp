// kilochain fit DATA MODEL
#include <memory>
#include <string>

#include "host/cli/by_groups.hpp"
#include "host/cli/command.hpp"
#include "host/cli/delivery.hpp"
#include "host/cli/fitting.hpp"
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
  const SharedTable table = share(load_table(arguments, arguments.options.threads, {&model, 1}));
  if (!arguments.by.empty()) {
    return run_by_groups(arguments, [&](const By& by, const Options& options) {
      return fit_by(by, *table, model, options);
    });
  }
  const auto result = share(with_progress(
      arguments.options, [&](const Options& options) { return fit(*table, model, options); }));
  return delivery.deliver(outcome_of(result, table), *result, *table, model, arguments.options);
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
