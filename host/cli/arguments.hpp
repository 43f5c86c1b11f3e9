// The options that commands share, in groups that a command takes or leaves.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kilochain/fit.hpp"

namespace kilochain::cli {

struct TableArguments {
  std::string data;
  ReadOptions reading;
};

/// Adds DATA and --names. Call it before adding other positional arguments.
void add_table_options(CLI::App& parser, TableArguments& arguments);

/// Adds --seed, --device and --threads.
void add_run_options(CLI::App& parser, std::uint64_t& seed, DeviceChoice& device, int& threads);

struct OutputArguments {
  bool json = false;
  std::optional<std::string> out;
  bool overwrite = false;
};

/// Adds --json, --out and --overwrite.
void add_output_options(CLI::App& parser, OutputArguments& arguments);

/// An option that takes one of `names`, which are static and in the order of the enumerators.
template <class Enum>
void add_choice_option(CLI::App& parser, const std::string& option, Enum& target,
                       std::span<const std::string_view> names, std::string_view help) {
  const std::string list = fmt::format("{}", fmt::join(names, ", "));
  const auto read = [option, &target, names, list](const std::string& name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw CLI::ValidationError(fmt::format("{} takes one of {}, not '{}'", option, list, name));
    }
    target = static_cast<Enum>(found - names.begin());
  };
  parser.add_option_function<std::string>(option, read, fmt::format("{}: {}", help, list))
      ->type_name("NAME");
}

}  // namespace kilochain::cli
