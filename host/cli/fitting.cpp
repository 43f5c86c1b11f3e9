#include "host/cli/fitting.hpp"

#include <algorithm>
#include <filesystem>

#include "host/api/folder_of.hpp"
#include "host/cli/launch.hpp"
#include "host/cli/signals.hpp"
#include "host/stopwatch.hpp"

namespace kilochain::cli {
namespace {

const Stopwatch program_time;

}  // namespace

void add_fitting_options(CLI::App& parser, FittingArguments& arguments) {
  add_table_options(parser, arguments);
  add_settings(parser, grouping_settings(arguments.by) + sampling_settings(arguments.options));
  add_output_options(parser, arguments);
  add_settings(parser, stopping_settings(arguments.options));
  for (const char* name : {"--resume", "--checkpoint-every"})
    parser.get_option(name)->needs("--out");
  const Settings saved =
      prediction_settings(arguments.options.predict) + page_settings(arguments.destination.page);
  add_settings(parser, saved);
  for (const Setting& setting : saved)
    parser.get_option(option_name(setting))->needs("--out")->excludes("--by");
  parser.callback([&] {
    if (is_assisting()) {
      arguments.destination = {};
      arguments.options.checkpoint = {};
    }
    prepare_to_save(arguments.destination, arguments.options);
    share_among_ranks(arguments.options);
    if (arguments.options.workbench != nullptr && !arguments.by.empty() &&
        std::filesystem::is_other(arguments.data)) {
      throw InputError(arguments.data + " is not a file, and every rank must read the table");
    }
  });
}

Options reporting_to(ProgressBar& bar, Options options) {
  options.progress = [&bar](const Progress& progress) {
    bar.update(progress);
    return !interrupt_requested();
  };
  // The time limit is the whole command's, so reading the table counts.
  if (options.max_time > 0)
    options.max_time = std::max(options.max_time - program_time.seconds(), 1e-9);
  defer_first_interrupt();
  return options;
}

}  // namespace kilochain::cli
