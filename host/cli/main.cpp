// Parses the command line, runs the command, and turns exceptions into exit statuses.
#include <fmt/core.h>
#include <malloc.h>
#include <sys/mman.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <array>
#include <cstdlib>
#include <exception>
#include <new>
#include <sstream>
#include <string>
#include <thread>

#include "host/cli/command.hpp"
#include "host/cli/console.hpp"
#include "host/cli/launch.hpp"
#include "host/cli/signals.hpp"
#include "kilochain/error.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* footer = R"(Examples:
  kilochain fit data/planets.csv data/planets.model
  kilochain compare data/pendulum.csv data/pendulum.model data/pendulum_normal.model
  kilochain fit --help

Exit status:
  0 done, 1 failed, 2 bad input or usage, 3 printed but not converged, 130 interrupted)";

/// By default glibc hands large freed blocks back to the system, and faulting them in again is a
/// good part of a fit that lasts milliseconds.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);

  // The first stretch of the heap faults in as a few huge pages, not as a thousand small ones.
  constexpr std::size_t huge_page = 2 << 20;
  constexpr std::size_t stretch = 12 * huge_page;
  void* heap = std::aligned_alloc(4096, stretch);
  madvise(heap, stretch, MADV_HUGEPAGE);
#ifdef MADV_POPULATE_WRITE
  // Another core faults in what a small fit needs, while this one reads the table and the model.
  std::thread([heap] { madvise(heap, 3 * huge_page, MADV_POPULATE_WRITE); }).detach();
#endif
  std::free(heap);
#endif
}

/// CLI11 also ends parsing with an exception for --help and --version.
Status answer(const CLI::App& program, const CLI::ParseError& outcome) {
  if (outcome.get_exit_code() == 0) {
    std::ostringstream text;
    program.exit(outcome, text, text);
    print_result(text.str());
    return Status::done;
  }
  const auto chosen = program.get_subcommands();
  const std::string command = chosen.empty() ? "" : chosen.front()->get_name() + " ";
  print_message("error", fmt::format("{}\nSee 'kilochain {}--help'.", outcome.what(), command));
  return Status::bad_input;
}

bool is_by_groups(const CLI::App& program) {
  const auto chosen = program.get_subcommands();
  const CLI::Option* by = chosen.empty() ? nullptr : chosen.front()->get_option_no_throw("--by");
  return by != nullptr && by->count() > 0;
}

Status run(int argc, const char* const* argv) {
  CLI::App program("Bayesian inference on tables, with many chains at once on a CPU or a GPU.",
                   "kilochain");
  program.set_version_flag("--version", "kilochain " KILOCHAIN_VERSION,
                           "Print the version and exit");
  program.footer(footer);
  program.require_subcommand(0, 1);
  const std::array commands{
      add_fit_command(program),    add_compare_command(program), add_mixture_command(program),
      add_blocks_command(program), add_knuth_command(program),   add_columns_command(program),
      add_reject_command(program), add_report_command(program),  add_compile_command(program)};
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& outcome) {
    return is_assisting() ? Status::done : answer(program, outcome);
  }
  if (is_assisting() && !is_by_groups(program)) return assist_with_densities();
  for (const Command& command : commands) {
    if (command.parser->parsed()) return command.run();
  }
  print_message("error", "no command was given\n\n" + program.help());
  return Status::bad_input;
}

Status stop(Status status, const char* message) {
  // A terminal's Ctrl-C also kills the model's compiler, which would look like a failure.
  if (interrupt_requested()) {
    print_message("interrupted", "no draws were kept");
    return Status::interrupted;
  }
  print_message("error", message);
  return status;
}

Status guarded(const std::function<Status()>& work) {
  try {
    return work();
  } catch (const Interrupted& error) {
    print_message("interrupted", error.what());
    return Status::interrupted;
  } catch (const InputError& error) {
    return stop(Status::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return stop(Status::failed, "out of memory; ask for fewer --chains or a lower --ess");
  } catch (const std::exception& error) {
    return stop(Status::failed, error.what());
  }
}

}  // namespace
}  // namespace kilochain::cli

int main(int argc, char** argv) {
  kilochain::cli::keep_freed_memory();
  kilochain::cli::install_signal_handlers();
  const auto run = [&] { return kilochain::cli::run(argc, argv); };
  return static_cast<int>(
      kilochain::cli::launch({argv, argv + argc}, run, kilochain::cli::guarded));
}
