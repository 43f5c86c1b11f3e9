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
Status attempt(Step step) {
  try {
    step();
    return Status::done;
  } catch (const InputError& error) {
    print_message("error", error.what());
    return Status::bad_input;
  } catch (const std::exception& error) {
    print_message("error", error.what());
    return Status::failed;
  }
}

}  // namespace

Delivery::Delivery(const OutputArguments& arguments) : json_(arguments.json) {
  if (!arguments.destination.folder.empty()) folder_.emplace(folder_of(arguments.destination));
}

Status Delivery::deliver(const Report& report) const {
  const Status printed = attempt([&] { print(report, json_); });
  const Status saved = folder_ ? attempt([&] { report.save(*folder_); }) : Status::done;
  if (printed != Status::done) return printed;
  if (saved != Status::done) return saved;
  if (report.out_of_time) return Status::not_converged;
  if (report.interrupted) return Status::interrupted;
  return report.trustworthy ? Status::done : Status::not_converged;
}

}  // namespace kilochain::cli
