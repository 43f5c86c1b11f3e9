// What the commands that fit models share: their options, progress, output and exit status.
#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>
#include <vector>

#include "host/cli/command.hpp"
#include "host/cli/console.hpp"
#include "host/report/output_folder.hpp"
#include "kilochain/fit.hpp"

namespace kilochain::cli {

struct FittingArguments {
  std::string data;
  ReadOptions reading;
  Options options;
  bool json = false;
  std::optional<std::string> out;
  bool overwrite = false;
};

/// Adds DATA, --names, the sampling options, --json, --out and --overwrite. Call it before adding
/// other positional arguments.
void add_fitting_options(CLI::App& parser, FittingArguments& arguments);

/// The folder of --out, if any. Call it before the work: it throws InputError for a bad folder.
std::optional<OutputFolder> checked_folder(const FittingArguments& arguments);

/// `options` with a callback that draws `bar` and stops the run at the first Ctrl-C.
Options reporting_to(ProgressBar& bar, Options options);

/// Returns `work(options)`, run under a progress bar that is wiped afterwards.
template <class Work>
auto with_progress(const Options& options, Work work) {
  ProgressBar bar;
  return work(reporting_to(bar, options));
}

/// What a command has to say.
struct Report {
  std::string text;  ///< holds the warnings too
  std::string json;
  std::vector<std::string> warnings;
  const Result& rows_from;  ///< the fit that rows.csv describes
  bool trustworthy = false;
  bool interrupted = false;
};

/// Prints the report and fills the folder. A failure of one does not lose the other.
Status deliver(const Report& report, const Table& table, const FittingArguments& arguments,
               const std::optional<OutputFolder>& folder);

}  // namespace kilochain::cli
