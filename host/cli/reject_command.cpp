// kilochain reject --target DISTRIBUTION --proposal DISTRIBUTION
#include <fmt/format.h>

#include <memory>
#include <string>

#include "host/cli/command.hpp"
#include "host/cli/delivery.hpp"
#include "host/cli/fitting.hpp"
#include "kilochain/reject.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* reject_examples = R"(Examples:
  kilochain reject --target 'beta(4, 1)' --proposal 'uniform(0, 1)' --bound 4
  kilochain reject --target 'normal(0, 1)' --proposal 'cauchy(0, 1)' --tries 1e7 --json
  kilochain reject --target 'mixture([0.3, 0.7], normal([-2, 1], 0.5))' \
                   --proposal 'normal(0, 2)' --out results)";

struct RejectArguments : OutputArguments {
  RejectRequest request;
  Options options;
};

std::string draws_csv(const Rejection& result) {
  return fmt::format("x\n{}{}", fmt::join(result.draws, "\n"), result.draws.empty() ? "" : "\n");
}

Status run_reject(const RejectArguments& arguments) {
  const Delivery delivery(arguments);
  const Rejection result = with_progress(arguments.options, [&](const Options& options) {
    return reject(arguments.request, options);
  });
  const std::string json = reject_json(result);
  const auto save = [&](const OutputFolder& folder) {
    folder.write({text_file("summary.json", json), text_file("draws.csv", draws_csv(result))});
  };
  return delivery.deliver({.text = reject_text(result),
                           .json = json,
                           .warnings = result.warnings,
                           .save = save,
                           .trustworthy = result.trustworthy(),
                           .interrupted = result.interrupted});
}

}  // namespace

Command add_reject_command(CLI::App& program) {
  const auto arguments = std::make_shared<RejectArguments>();
  CLI::App* parser = program.add_subcommand("reject", "Draw from a distribution by rejection");
  add_settings(*parser, reject_settings(arguments->request, arguments->options));
  add_output_options(*parser, *arguments);
  parser->footer(reject_examples);
  return {parser, [arguments] { return run_reject(*arguments); }};
}

}  // namespace kilochain::cli
