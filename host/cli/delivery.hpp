// How a command's results reach the user: printed, saved, and summed up in the exit status.
#pragma once

#include <functional>
#include <optional>

#include "host/api/outcome.hpp"
#include "host/cli/arguments.hpp"
#include "host/save/save.hpp"

namespace kilochain::cli {

class Delivery {
 public:
  /// Make it before the work: it throws InputError for a bad output folder.
  explicit Delivery(const OutputArguments& arguments);

  /// Prints the outcome and, under --out, calls `save` with the folder and `saved`. A failure of
  /// one does not lose the other.
  template <class... Saved>
  Status deliver(const Outcome& outcome, const Saved&... saved) const {
    return print_and_save(outcome, [&] { save(*folder_, saved...); });
  }

 private:
  Status print_and_save(const Outcome& outcome, const std::function<void()>& fill_folder) const;

  bool json_;
  std::optional<OutputFolder> folder_;
};

}  // namespace kilochain::cli
