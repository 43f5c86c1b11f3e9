#include "host/cli/delivery.hpp"

#include <exception>

#include "host/api/folder_of.hpp"
#include "host/cli/console.hpp"

namespace kilochain::cli {
namespace {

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

Delivery::Delivery(const OutputArguments& arguments) : json_(arguments.json) {
  if (!arguments.destination.folder.empty()) folder_.emplace(folder_of(arguments.destination));
}

Status Delivery::deliver(const Report& report) const {
  const bool printed = succeeds([&] { print(report, json_); });
  const bool saved = !folder_ || succeeds([&] { report.save(*folder_); });
  if (!printed || !saved) return Status::failed;
  if (report.interrupted) return Status::interrupted;
  return report.trustworthy ? Status::done : Status::not_converged;
}

}  // namespace kilochain::cli
