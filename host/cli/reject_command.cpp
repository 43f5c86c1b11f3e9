// kilochain reject --target DISTRIBUTION --proposal DISTRIBUTION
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

Status run_reject(const RejectArguments& arguments) {
  const Delivery delivery(arguments);
  const auto result = share(with_progress(arguments.options, [&](const Options& options) {
    return reject(arguments.request, options);
  }));
  return delivery.deliver(outcome_of(result), *result);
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
