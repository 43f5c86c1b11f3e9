// kilochain blocks DATA --column NAME, and kilochain knuth DATA --column NAME
#include <memory>
#include <string>

#include "host/cli/arguments.hpp"
#include "host/cli/command.hpp"
#include "host/cli/delivery.hpp"
#include "kilochain/histogram.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* blocks_examples = R"(Examples:
  kilochain blocks data/planets.csv --column radius
  kilochain blocks photons.csv --column time --p0 0.01 --json
  kilochain blocks binned.csv --column time --counts photons
  kilochain blocks curve.csv --column time --values flux --error flux_error --out results)";

constexpr const char* knuth_examples = R"(Examples:
  kilochain knuth data/planets.csv --column radius
  kilochain knuth data/planets.csv --column radius --out results)";

struct BlocksArguments : TableArguments, OutputArguments {
  BlocksColumns columns;
  BlocksOptions options;
};

struct KnuthArguments : TableArguments, OutputArguments {
  std::string column;
  KnuthOptions options;
};

Status run_blocks(const BlocksArguments& arguments) {
  const Delivery delivery(arguments);
  const Table table = load_table(arguments, /*threads=*/0);
  const auto result = share(blocks(table, arguments.columns, arguments.options));
  return delivery.deliver(outcome_of(result), *result, table, arguments.columns);
}

Status run_knuth(const KnuthArguments& arguments) {
  const Delivery delivery(arguments);
  const Table table = load_table(arguments, arguments.options.threads);
  const auto result = share(knuth(table, arguments.column, arguments.options));
  return delivery.deliver(outcome_of(result), *result, table);
}

}  // namespace

Command add_blocks_command(CLI::App& program) {
  const auto arguments = std::make_shared<BlocksArguments>();
  CLI::App* parser =
      program.add_subcommand("blocks", "Find where a rate or a level changes (Bayesian blocks)");
  add_table_options(*parser, *arguments);
  add_settings(*parser, blocks_settings(arguments->columns, arguments->options));
  parser->get_option("--penalty")->excludes("--p0");
  add_output_options(*parser, *arguments);
  parser->footer(blocks_examples);
  return {parser, [arguments] { return run_blocks(*arguments); }};
}

Command add_knuth_command(CLI::App& program) {
  const auto arguments = std::make_shared<KnuthArguments>();
  CLI::App* parser = program.add_subcommand("knuth", "Find the best number of equal bins");
  add_table_options(*parser, *arguments);
  add_settings(*parser, knuth_settings(arguments->column, arguments->options));
  add_output_options(*parser, *arguments);
  parser->footer(knuth_examples);
  return {parser, [arguments] { return run_knuth(*arguments); }};
}

}  // namespace kilochain::cli
