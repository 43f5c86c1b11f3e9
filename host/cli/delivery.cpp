#include "host/cli/delivery.hpp"

#include <exception>

#include "host/api/folder_of.hpp"
#include "host/cli/console.hpp"

namespace kilochain::cli {
namespace {

void print(const Outcome& outcome, bool json) {
  // The readable summary holds the warnings too, and one copy is enough for one reader.
  if (json || !streams_are_joined()) {
    for (const std::string& warning : outcome.warnings) print_message("warning", warning);
  }
  print_result(json ? outcome.json() : outcome.text());
}

/// Runs `step` and reports its failure, so that a long fit is not lost with one of its outputs.
Status attempt(const std::function<void()>& step) {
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

Status Delivery::print_and_save(const Outcome& outcome,
                                const std::function<void()>& fill_folder) const {
  const Status printed = attempt([&] { print(outcome, json_); });
  const Status saved = folder_ ? attempt(fill_folder) : Status::done;
  if (printed != Status::done) return printed;
  return saved != Status::done ? saved : outcome.status();
}

}  // namespace kilochain::cli
