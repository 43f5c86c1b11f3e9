// Parses the shared options.
#include "host/cli/arguments.hpp"

#include <algorithm>

namespace kilochain::cli {
namespace {

void add_setting(CLI::App& parser, const Setting& setting) {
  const std::string name = option_name(setting);
  const auto read = [name, read = setting.read](const std::string& value) {
    try {
      read(value);
    } catch (const InputError& refusal) {
      throw CLI::ValidationError(name + " " + refusal.what());
    }
  };
  if (setting.value_name.empty()) {
    const char* value = setting.negated ? "false" : "true";
    parser.add_flag_callback(name, [read, value] { read(value); }, setting.help);
    return;
  }
  parser.add_option_function<std::string>(name, read, setting.help)
      ->type_name(setting.value_name)
      ->required(setting.required);
}

}  // namespace

std::string option_name(const Setting& setting) {
  std::string name = (setting.negated ? "--no-" : "--") + setting.name;
  std::ranges::replace(name, '_', '-');
  return name;
}

void add_settings(CLI::App& parser, const Settings& settings) {
  for (const Setting& setting : settings) add_setting(parser, setting);
}

void add_table_options(CLI::App& parser, TableArguments& arguments) {
  parser.add_option("DATA", arguments.data, "A table: comma, tab, semicolon or space separated")
      ->required()
      ->type_name("");
  add_settings(parser, reading_settings(arguments.reading));
}

void add_output_options(CLI::App& parser, OutputArguments& arguments) {
  parser.add_flag("--json", arguments.json, "Print one JSON object instead of the summary");
  add_settings(parser, output_settings(arguments.destination));
  parser.get_option("--overwrite")->needs("--out");
}

}  // namespace kilochain::cli
