// Parses the shared options.
#include "host/cli/arguments.hpp"

#include <array>
#include <limits>
#include <vector>

#include "host/cli/number_option.hpp"

namespace kilochain::cli {
namespace {

constexpr std::array<std::string_view, 3> device_choice_names{"auto", "cpu", "cuda"};

std::vector<std::string> split_names(const std::string& list) {
  std::vector<std::string> names(1);
  for (const char letter : list) {
    if (letter == ',') {
      names.emplace_back();
    } else {
      names.back() += letter;
    }
  }
  for (std::string& name : names) {
    if (CLI::detail::trim(name).empty()) {
      throw CLI::ValidationError("--names takes names with commas between them, as in time,flux");
    }
  }
  return names;
}

}  // namespace

void add_table_options(CLI::App& parser, TableArguments& arguments) {
  parser.add_option("DATA", arguments.data, "A table: comma, tab, semicolon or space separated")
      ->required()
      ->type_name("");
  const auto set_names = [&](const std::string& list) {
    arguments.reading.names = split_names(list);
  };
  parser
      .add_option_function<std::string>("--names", set_names,
                                        "Column names for a table with no header")
      ->type_name("A,B,...");
}

void add_run_options(CLI::App& parser, std::uint64_t& seed, DeviceChoice& device, int& threads) {
  add_number_option(parser, "--seed", seed, {0, std::numeric_limits<std::uint64_t>::max()},
                    fmt::format("Seed of the random numbers (default {})", seed));
  add_choice_option(parser, "--device", device, device_choice_names, "Where to run");
  add_number_option(parser, "--threads", threads, {1, 4096}, "CPU threads (default: every core)");
}

void add_output_options(CLI::App& parser, OutputArguments& arguments) {
  parser.add_flag("--json", arguments.json, "Print one JSON object instead of the summary");
  const auto set_out = [&](const std::string& folder) { arguments.out = folder; };
  CLI::Option* out =
      parser
          .add_option_function<std::string>("--out", set_out, "Save the results and a report there")
          ->type_name("DIR");
  parser.add_flag("--overwrite", arguments.overwrite, "Replace an earlier run's files")->needs(out);
}

}  // namespace kilochain::cli
