// What the program's commands have in common, and the list of them.
#pragma once

#include <CLI/App.hpp>
#include <functional>

#include "host/api/status.hpp"

namespace kilochain::cli {

struct Command {
  const CLI::App* parser;
  std::function<Status()> run;  ///< called once the arguments are parsed, if they name this command
};

Command add_fit_command(CLI::App& program);
Command add_compare_command(CLI::App& program);
Command add_mixture_command(CLI::App& program);
Command add_blocks_command(CLI::App& program);
Command add_knuth_command(CLI::App& program);
Command add_columns_command(CLI::App& program);
Command add_reject_command(CLI::App& program);
Command add_report_command(CLI::App& program);
Command add_compile_command(CLI::App& program);

}  // namespace kilochain::cli
