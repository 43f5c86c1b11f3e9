// Parses the shared options, and delivers a command's report.
#include "host/cli/fitting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <limits>

#include "host/cli/number_option.hpp"
#include "host/cli/signals.hpp"

namespace kilochain::cli {
namespace {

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

void add_input_options(CLI::App& parser, FittingArguments& arguments) {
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
  parser.add_flag("--criteria", options.criteria, "Find the maximum likelihood, AIC and BIC");
  parser.add_flag("--loo", options.loo, "Cross-validate, leaving out one row at a time");
}

void add_output_options(CLI::App& parser, FittingArguments& arguments) {
  parser.add_flag("--json", arguments.json, "Print one JSON object instead of the summary");
  const auto set_out = [&](const std::string& folder) { arguments.out = folder; };
  CLI::Option* out = parser
                         .add_option_function<std::string>("--out", set_out,
                                                           "Write summary.json and rows.csv there")
                         ->type_name("DIR");
  parser.add_flag("--overwrite", arguments.overwrite, "Replace an earlier run's files")->needs(out);
}

void print(const Report& report, bool json) {
  // The readable summary holds the warnings too, and one copy is enough for one reader.
  if (json || !streams_are_joined()) {
    for (const std::string& warning : report.warnings) print_message("warning", warning);
  }
  print_result(json ? report.json : report.text);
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

}  // namespace

void add_fitting_options(CLI::App& parser, FittingArguments& arguments) {
  add_input_options(parser, arguments);
  add_sampling_options(parser, arguments.options);
  add_output_options(parser, arguments);
}

std::optional<OutputFolder> checked_folder(const FittingArguments& arguments) {
  if (!arguments.out) return std::nullopt;
  return OutputFolder(*arguments.out, arguments.overwrite ? Existing::replace : Existing::keep);
}

Options reporting_to(ProgressBar& bar, Options options) {
  options.progress = [&bar](const Progress& progress) {
    bar.update(progress);
    return !interrupt_requested();
  };
  defer_first_interrupt();
  return options;
}

Status deliver(const Report& report, const Table& table, const FittingArguments& arguments,
               const std::optional<OutputFolder>& folder) {
  const bool printed = succeeds([&] { print(report, arguments.json); });
  const bool saved =
      !folder || succeeds([&] { folder->write(report.json, report.rows_from, table); });
  if (!printed || !saved) return Status::failed;
  if (report.interrupted) return Status::interrupted;
  return report.trustworthy ? Status::done : Status::not_converged;
}

}  // namespace kilochain::cli
