// What the program's commands have in common, and the list of them.
#pragma once

#include <CLI/App.hpp>
#include <cstdint>
#include <functional>

namespace kilochain::cli {

enum class Status : std::uint8_t {
  done = 0,
  failed = 1,
  bad_input = 2,
  not_converged = 3,
  interrupted = 130,
};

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
