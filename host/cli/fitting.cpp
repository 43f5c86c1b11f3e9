#include "host/cli/fitting.hpp"

#include "host/cli/signals.hpp"

namespace kilochain::cli {

void add_fitting_options(CLI::App& parser, FittingArguments& arguments) {
  add_table_options(parser, arguments);
  add_settings(parser, sampling_settings(arguments.options));
  add_output_options(parser, arguments);
  const Settings saved =
      prediction_settings(arguments.options.predict) + page_settings(arguments.destination.page);
  add_settings(parser, saved);
  for (const Setting& setting : saved) parser.get_option(option_name(setting))->needs("--out");
  parser.callback(
      [&] { arguments.options.predict.figures = !arguments.destination.folder.empty(); });
}

Options reporting_to(ProgressBar& bar, Options options) {
  options.progress = [&bar](const Progress& progress) {
    bar.update(progress);
    return !interrupt_requested();
  };
  defer_first_interrupt();
  return options;
}

}  // namespace kilochain::cli
