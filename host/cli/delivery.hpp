// How a command's results reach the user: printed, saved, and summed up in the exit status.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/cli/arguments.hpp"
#include "host/cli/command.hpp"
#include "host/save/output_folder.hpp"

namespace kilochain::cli {

/// What a command has to say.
struct Report {
  std::string text;  ///< holds the warnings too
  std::string json;
  std::vector<std::string> warnings;
  std::function<void(const OutputFolder&)> save;  ///< called only under --out
  bool trustworthy = true;
  bool interrupted = false;
  bool out_of_time = false;
};

class Delivery {
 public:
  /// Make it before the work: it throws InputError for a bad output folder.
  explicit Delivery(const OutputArguments& arguments);

  /// Prints the report and fills the folder. A failure of one does not lose the other.
  Status deliver(const Report& report) const;

 private:
  bool json_;
  std::optional<OutputFolder> folder_;
};

}  // namespace kilochain::cli
