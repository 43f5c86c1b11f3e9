// kilochain fit DATA MODEL
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/cli/command.hpp"
#include "host/cli/console.hpp"
#include "host/cli/number_option.hpp"
#include "host/cli/signals.hpp"
#include "host/report/json.hpp"
#include "host/report/output_folder.hpp"
#include "host/report/text.hpp"
#include "kilochain/fit.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* examples =
    R"(A model has one statement a line. Names that it does not define are columns of DATA:
  mu ~ normal(0, 10)
  sigma ~ half_normal(3)
  observe log(radius) ~ normal(mu, sigma)

Examples:
  kilochain fit data/planets.csv data/planets.model
  kilochain fit data/planets.csv data/planets.model --ess 20000 --json
  kilochain fit data/planets.csv data/planets.model --out results)";

struct Arguments {
  std::string data;
  std::string model;
  ReadOptions reading;
  Options options;
  bool json = false;
  std::optional<std::string> out;
  bool overwrite = false;
};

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

DeviceChoice device_named(const std::string& name) {
  if (name == "auto") return DeviceChoice::automatic;
  if (name == "cpu") return DeviceChoice::cpu;
  if (name == "cuda") return DeviceChoice::cuda;
  throw CLI::ValidationError("--device takes auto, cpu or cuda, not '" + name + "'");
}

EvidenceMethod evidence_method_named(const std::string& name) {
  const auto* const found = std::ranges::find(evidence_method_names, name);
  if (found == evidence_method_names.end()) {
    throw CLI::ValidationError(fmt::format("--evidence takes one of {}, not '{}'",
                                           fmt::join(evidence_method_names, ", "), name));
  }
  return static_cast<EvidenceMethod>(found - evidence_method_names.begin());
}

void add_input_options(CLI::App& parser, Arguments& arguments) {
  parser.add_option("DATA", arguments.data, "A table: comma, tab, semicolon or space separated")
      ->required()
      ->type_name("");
  parser.add_option("MODEL", arguments.model, "A model file")->required()->type_name("");
  const auto set_names = [&](const std::string& list) {
    arguments.reading.names = split_names(list);
  };
  parser
      .add_option_function<std::string>("--names", set_names,
                                        "Column names for a table with no header")
      ->type_name("A,B,...");
}

void add_sampling_options(CLI::App& parser, Options& options) {
  add_number_option(parser, "--seed", options.seed, {0, std::numeric_limits<std::uint64_t>::max()},
                    fmt::format("Seed of the random numbers (default {})", options.seed));
  add_number_option(parser, "--ess", options.ess, {1, 1e9},
                    fmt::format("Effective draws of every parameter (default {})", options.ess));
  const auto set_device = [&](const std::string& name) { options.device = device_named(name); };
  parser
      .add_option_function<std::string>("--device", set_device,
                                        "Where to run (default auto, by the size of the job)")
      ->type_name("auto|cpu|cuda");
  add_number_option(parser, "--threads", options.threads, {1, 4096},
                    "CPU threads (default: every core)");
  add_number_option(parser, "--chains", options.chains, {1, 1 << 20},
                    "Chains, rounded up to a multiple of 32 (default: automatic)");
  const auto set_evidence = [&](const std::string& name) {
    options.evidence = evidence_method_named(name);
  };
  parser
      .add_option_function<std::string>(
          "--evidence", set_evidence,
          fmt::format("How to find ln Z: {}", fmt::join(evidence_method_names, ", ")))
      ->type_name("METHOD");
  parser.add_flag_callback(
      "--no-relabel", [&] { options.relabel = false; }, "Report mixture parameters as drawn");
}

void add_output_options(CLI::App& parser, Arguments& arguments) {
  parser.add_flag("--json", arguments.json, "Print one JSON object instead of the summary");
  const auto set_out = [&](const std::string& folder) { arguments.out = folder; };
  CLI::Option* out = parser
                         .add_option_function<std::string>("--out", set_out,
                                                           "Write summary.json and rows.csv there")
                         ->type_name("DIR");
  parser.add_flag("--overwrite", arguments.overwrite, "Replace an earlier run's files")->needs(out);
}

Result fit_with_progress(const Table& table, const ModelText& model, Options options) {
  ProgressBar bar;
  options.progress = [&bar](const Progress& progress) {
    bar.update(progress);
    return !interrupt_requested();
  };
  defer_first_interrupt();
  return fit(table, model, options);
}

void print(const Result& result, const Table& table, bool json) {
  // The readable summary holds the warnings too, and one copy is enough for one reader.
  if (json || !streams_are_joined()) {
    for (const std::string& warning : result.warnings) print_message("warning", warning);
  }
  print_result(json ? summary_json(result) : summary_text(result, table));
}

/// Runs `step` and reports its failure, so that a long fit is not lost with one of its outputs.
template <class Step>
bool succeeds(Step step) {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    print_message("error", error.what());
    return false;
  }
}

Status run(const Arguments& arguments) {
  std::optional<OutputFolder> folder;
  if (arguments.out)
    folder.emplace(*arguments.out, arguments.overwrite ? Existing::replace : Existing::keep);
  const ModelText model = read_model(arguments.model);
  const Table table = read_table(arguments.data, arguments.reading);

  const Result result = fit_with_progress(table, model, arguments.options);

  const bool printed = succeeds([&] { print(result, table, arguments.json); });
  const bool saved = !folder || succeeds([&] { folder->write(result, table); });
  if (!printed || !saved) return Status::failed;
  if (result.interrupted) return Status::interrupted;
  return result.converged ? Status::done : Status::not_converged;
}

}  // namespace

Command add_fit_command(CLI::App& program) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* parser = program.add_subcommand("fit", "Fit a model to a table");
  add_input_options(*parser, *arguments);
  add_sampling_options(*parser, arguments->options);
  add_output_options(*parser, *arguments);
  parser->footer(examples);
  return {parser, [arguments] { return run(*arguments); }};
}

}  // namespace kilochain::cli
