// kilochain blocks DATA --column NAME, and kilochain knuth DATA --column NAME
#include <memory>
#include <string>

#include "host/cli/arguments.hpp"
#include "host/cli/command.hpp"
#include "host/cli/delivery.hpp"
#include "host/cli/number_option.hpp"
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

CLI::Option* add_column_option(CLI::App& parser, const std::string& name, std::string& column,
                               const std::string& help) {
  return parser.add_option(name, column, help)->type_name("NAME");
}

void add_blocks_options(CLI::App& parser, BlocksColumns& columns, BlocksOptions& options) {
  add_column_option(parser, "--column", columns.column,
                    "The axis: events, the centres of bins, or the places of measurements")
      ->required();
  add_column_option(parser, "--counts", columns.counts, "The number of events in each bin");
  add_column_option(parser, "--width", columns.width, "The width of each bin, if they differ");
  add_column_option(parser, "--values", columns.values, "Measurements");
  add_column_option(parser, "--error", columns.error, "Their standard errors");
  add_number_option(parser, "--p0", options.p0, {0, 1},
                    fmt::format("The chance of a false change (default {})", options.p0));
  add_number_option(parser, "--penalty", options.penalty, Range<double>{0, 1e12},
                    "What a block costs in log likelihood, instead of --p0")
      ->excludes("--p0");
}

Status run_blocks(const BlocksArguments& arguments) {
  const Delivery delivery(arguments);
  const Table table = read_table(arguments.data, arguments.reading);
  const Blocks result = blocks(table, arguments.columns, arguments.options);
  const std::string json = blocks_json(result);
  return delivery.deliver({.text = blocks_text(result),
                           .json = json,
                           .warnings = result.warnings,
                           .save = [&](const OutputFolder& folder) {
                             folder.write({text_file("summary.json", json)});
                           }});
}

Status run_knuth(const KnuthArguments& arguments) {
  const Delivery delivery(arguments);
  const Table table = read_table(arguments.data, arguments.reading);
  const KnuthBins result = knuth(table, arguments.column, arguments.options);
  const std::string json = knuth_json(result);
  return delivery.deliver(
      {.text = knuth_text(result),
       .json = json,
       .warnings = result.warnings,
       .save = [&](const OutputFolder& folder) { folder.write({text_file("summary.json", json)}); },
       .trustworthy = result.complete});
}

}  // namespace

Command add_blocks_command(CLI::App& program) {
  const auto arguments = std::make_shared<BlocksArguments>();
  CLI::App* parser =
      program.add_subcommand("blocks", "Find where a rate or a level changes (Bayesian blocks)");
  add_table_options(*parser, *arguments);
  add_blocks_options(*parser, arguments->columns, arguments->options);
  add_output_options(*parser, *arguments);
  parser->footer(blocks_examples);
  return {parser, [arguments] { return run_blocks(*arguments); }};
}

Command add_knuth_command(CLI::App& program) {
  const auto arguments = std::make_shared<KnuthArguments>();
  CLI::App* parser = program.add_subcommand("knuth", "Find the best number of equal bins");
  add_table_options(*parser, *arguments);
  add_column_option(*parser, "--column", arguments->column, "The values to bin")->required();
  parser->add_flag("--exhaustive", arguments->options.exhaustive,
                   "Try every count, in time that grows as the square of the rows");
  add_number_option(*parser, "--threads", arguments->options.threads, {1, 4096},
                    "CPU threads (default: every core)");
  add_output_options(*parser, *arguments);
  parser->footer(knuth_examples);
  return {parser, [arguments] { return run_knuth(*arguments); }};
}

}  // namespace kilochain::cli
