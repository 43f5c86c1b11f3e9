// Parses the shared options.
#include "host/cli/arguments.hpp"

#include <algorithm>

#include "host/threads.hpp"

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
  const auto read_each = [read](const std::vector<std::string>& values) {
    std::ranges::for_each(values, read);
  };
  CLI::Option* option =
      setting.repeatable
          ? parser.add_option_function<std::vector<std::string>>(name, read_each, setting.help)
                ->allow_extra_args(false)
          : parser.add_option_function<std::string>(name, read, setting.help);
  option->type_name(setting.value_name)->required(setting.required);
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
  parser
      .add_option("DATA", arguments.data, "A table: CSV or other text, IPAC, ECSV, VizieR or FITS")
      ->required()
      ->type_name("");
  add_settings(parser, reading_settings(arguments.reading));
  arguments.parser = &parser;
}

Table load_table(const TableArguments& arguments, int threads, std::span<const ModelText> models) {
  ReadOptions options = arguments.reading;
  std::string& needed = options.needed.emplace();
  for (const ModelText& model : models) needed += model.text + '\n';
  for (const CLI::Option* option : arguments.parser->get_options()) {
    if (!option->nonpositional()) continue;
    for (const std::string& value : option->results()) needed += value + '\n';
  }
  return with_threads(threads, [&] { return read_table(arguments.data, options); });
}

void add_output_options(CLI::App& parser, OutputArguments& arguments) {
  parser.add_flag("--json", arguments.json, "Print one JSON object instead of the summary");
  add_settings(parser, output_settings(arguments.destination));
  parser.get_option("--overwrite")->needs("--out");
}

}  // namespace kilochain::cli
