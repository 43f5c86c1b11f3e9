// kilochain mixture DATA --column NAME
#include <memory>
#include <string>

#include "host/cli/by_groups.hpp"
#include "host/cli/command.hpp"
#include "host/cli/delivery.hpp"
#include "host/cli/fitting.hpp"
#include "host/report/mixture_report.hpp"
#include "kilochain/mixture.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* mixture_examples = R"(Examples:
  kilochain mixture data/planets.csv --column radius --log
  kilochain mixture data/planets.csv --column radius --log --components 1..4 --out results
  kilochain mixture data/planets.csv --column radius --log --show-model > radius.model)";

struct MixtureArguments : FittingArguments {
  MixtureRequest request;
  bool show_model = false;
};

/// A model file holds one count, so for a range the text is the largest's. The JSON has them all.
Status show_model(const Table& table, const MixtureRequest& request, bool json) {
  const ModelText largest = mixture_model(table, request, request.most);
  if (json) {
    std::vector<ModelText> models;
    for (int count = request.fewest; count <= request.most; ++count) {
      models.push_back(mixture_model(table, request, count));
    }
    print_result(mixture_models_json(models, request.fewest));
    return Status::done;
  }
  if (request.fewest < request.most) {
    print_message("warning", "this is the model of the largest count; --json gives them all");
  }
  print_result(largest.text);
  return Status::done;
}

Status run_mixture(const MixtureArguments& arguments) {
  const Delivery delivery(arguments);
  const SharedTable table = share(load_table(arguments, arguments.options.threads));
  if (arguments.show_model) return show_model(*table, arguments.request, arguments.json);
  if (!arguments.by.empty()) {
    return run_by_groups(arguments, [&](const By& by, const Options& options) {
      return mixture_by(by, *table, arguments.request, options);
    });
  }
  const auto choice = share(with_progress(arguments.options, [&](const Options& options) {
    return mixture(*table, arguments.request, options);
  }));
  return delivery.deliver(outcome_of(choice, table), *choice, *table, arguments.request,
                          arguments.options);
}

}  // namespace

Command add_mixture_command(CLI::App& program) {
  const auto arguments = std::make_shared<MixtureArguments>();
  CLI::App* parser = program.add_subcommand("mixture", "Find the groups in one or more columns");
  add_settings(*parser, mixture_settings(arguments->request));
  add_fitting_options(*parser, *arguments);
  parser->add_flag("--show-model", arguments->show_model, "Print the model file, and fit nothing")
      ->excludes("--out")
      ->excludes("--by");
  parser->footer(mixture_examples);
  return {parser, [arguments] { return run_mixture(*arguments); }};
}

}  // namespace kilochain::cli
