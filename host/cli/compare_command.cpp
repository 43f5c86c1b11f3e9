// kilochain compare DATA MODEL MODEL...
#include <memory>
#include <string>
#include <vector>

#include "host/cli/by_groups.hpp"
#include "host/cli/command.hpp"
#include "host/cli/delivery.hpp"
#include "host/cli/fitting.hpp"
#include "kilochain/compare.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* compare_examples =
    R"(The models must observe the same columns, or one-to-one functions of them such as log(x).
All are fitted to the rows that every one of them can use.

Examples:
  kilochain compare data/pendulum.csv data/pendulum.model data/pendulum_normal.model
  kilochain compare data/pendulum.csv data/pendulum*.model --sequential --loo)";

struct CompareArguments : FittingArguments {
  std::vector<std::string> models;
  bool sequential = false;
};

Status run_compare(const CompareArguments& arguments) {
  const Delivery delivery(arguments);
  std::vector<ModelText> models;
  for (const std::string& path : arguments.models) models.push_back(read_model(path));
  const SharedTable table = share(load_table(arguments, arguments.options.threads, models));
  if (!arguments.by.empty()) {
    return run_by_groups(arguments, [&](const By& by, const Options& options) {
      return compare_by(by, *table, models, {options, arguments.sequential});
    });
  }
  const auto comparison = share(with_progress(arguments.options, [&](const Options& options) {
    return compare(*table, models, {options, arguments.sequential});
  }));
  return delivery.deliver(outcome_of(comparison, table), *comparison, *table, models,
                          arguments.options);
}

}  // namespace

Command add_compare_command(CLI::App& program) {
  const auto arguments = std::make_shared<CompareArguments>();
  CLI::App* parser =
      program.add_subcommand("compare", "Weigh models of one table against each other");
  add_fitting_options(*parser, *arguments);
  parser->add_option("MODEL", arguments->models, "Two or more model files")
      ->required()
      ->type_name("");
  add_settings(*parser, comparison_settings(arguments->sequential));
  parser->footer(compare_examples);
  return {parser, [arguments] { return run_compare(*arguments); }};
}

}  // namespace kilochain::cli
