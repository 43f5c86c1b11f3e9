// kilochain report DIR
#include <filesystem>
#include <memory>
#include <string>

#include "host/cli/arguments.hpp"
#include "host/cli/command.hpp"
#include "host/cli/console.hpp"
#include "host/save/save.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* report_examples =
    R"(It needs only the folder, and replaces the page and the figures there.

Examples:
  kilochain report results
  kilochain report results --plot mu,w --truth 'mu[0]=1,w=0.2')";

struct ReportArguments {
  std::string folder;
  PageOptions page;
};

Status run_report(const ReportArguments& arguments) {
  print_result(redraw(arguments.folder, arguments.page).string() + '\n');
  return Status::done;
}

}  // namespace

Command add_report_command(CLI::App& program) {
  const auto arguments = std::make_shared<ReportArguments>();
  CLI::App* parser = program.add_subcommand("report", "Draw a saved run's report again");
  parser->add_option("DIR", arguments->folder, "A folder that --out wrote")
      ->required()
      ->type_name("");
  add_settings(*parser, page_settings(arguments->page));
  parser->footer(report_examples);
  return {parser, [arguments] { return run_report(*arguments); }};
}

}  // namespace kilochain::cli
