// The result of any call, in the one form that C and Python wrap.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kilochain/kilochain.hpp"

namespace kilochain {

struct GroupOutcomes;

/// Copies share the result that the pointers and functions refer to.
struct Outcome {
  std::shared_ptr<const void> result;
  std::function<std::string()> json;
  std::function<std::string()> text;
  std::vector<std::string> warnings{};
  bool trustworthy = true;
  bool interrupted = false;
  bool out_of_time = false;
  std::vector<const Result*> fits{};     ///< one, or one for each model or count of components
  std::shared_ptr<const Table> table{};  ///< that they were fitted to
  std::size_t best = 0;                  ///< among `fits`
  const Histogram* histogram = nullptr;  ///< for blocks and Knuth's rule
  const Rejection* rejection = nullptr;
  std::string unsaved{};  ///< why the output folder was not written, which does not lose the result
  std::shared_ptr<const GroupOutcomes> groups{};  ///< under the option "by"
};

struct GroupOutcomes {
  GroupTally tally;
  std::vector<GroupSummary> summaries;
  std::vector<std::optional<Outcome>> outcomes;  ///< empty without the option "draws"
};

}  // namespace kilochain
