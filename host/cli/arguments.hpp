// The options that commands share, in groups that a command takes or leaves.
#pragma once

#include <CLI/App.hpp>
#include <span>
#include <string>

#include "host/settings/lists.hpp"

namespace kilochain::cli {

/// Adds an option for each, with hyphens in place of underscores.
void add_settings(CLI::App& parser, const Settings& settings);

struct TableArguments {
  std::string data;
  ReadOptions reading;
  const CLI::App* parser = nullptr;  ///< the command's
};

/// Adds DATA and the options for reading it. Call it before adding other positional arguments.
void add_table_options(CLI::App& parser, TableArguments& arguments);

/// Loads the columns that the models or any of the command's options name. `threads` is 0 for
/// every core.
Table load_table(const TableArguments& arguments, int threads,
                 std::span<const ModelText> models = {});

struct OutputArguments {
  bool json = false;
  Destination destination;  ///< its folder is empty without --out
};

/// Adds --json, --out and --overwrite.
void add_output_options(CLI::App& parser, OutputArguments& arguments);

/// The setting's name on the command line, such as "--prior-predictive" or "--no-relabel".
std::string option_name(const Setting& setting);

}  // namespace kilochain::cli
