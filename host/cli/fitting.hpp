// What the commands that fit models share: their options and their progress bar.
#pragma once

#include <CLI/App.hpp>

#include "host/cli/arguments.hpp"
#include "host/cli/console.hpp"
#include "kilochain/fit.hpp"

namespace kilochain::cli {

struct FittingArguments : TableArguments, OutputArguments {
  Options options;
  std::string by;  ///< empty without --by
};

/// Adds the table's, the sampling and the output options. Call it before adding other positional
/// arguments.
void add_fitting_options(CLI::App& parser, FittingArguments& arguments);

/// `options` with a callback that draws `bar` and stops the run at the first Ctrl-C.
Options reporting_to(ProgressBar& bar, Options options);

/// Returns `work(options)`, run under a progress bar that is wiped afterwards.
template <class Work>
auto with_progress(const Options& options, Work work) {
  ProgressBar bar;
  return work(reporting_to(bar, options));
}

}  // namespace kilochain::cli
