// kilochain columns DATA
#include <memory>

#include "host/cli/arguments.hpp"
#include "host/cli/command.hpp"
#include "host/cli/console.hpp"
#include "kilochain/columns.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* columns_examples = R"(Examples:
  kilochain columns data/planets.csv
  kilochain columns data/planets.csv --where '1 < radius < 4' --json)";

struct ColumnsArguments : TableArguments {
  bool json = false;
};

Status run_columns(const ColumnsArguments& arguments) {
  const TableSummary summary = columns(read_table(arguments.data, arguments.reading));
  print_result(arguments.json ? json_of(summary) : text_of(summary));
  return Status::done;
}

}  // namespace

Command add_columns_command(CLI::App& program) {
  const auto arguments = std::make_shared<ColumnsArguments>();
  CLI::App* parser =
      program.add_subcommand("columns", "Show a table's names, types, blanks and ranges");
  add_table_options(*parser, *arguments);
  parser->add_flag("--json", arguments->json, "Print one JSON object instead of the list");
  parser->footer(columns_examples);
  return {parser, [arguments] { return run_columns(*arguments); }};
}

}  // namespace kilochain::cli
