// The result of any call, in the one form that the command line, C and Python report.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "host/api/status.hpp"
#include "kilochain/kilochain.hpp"

namespace kilochain {

struct GroupOutcomes;

/// An outcome keeps its table, from which its text is written.
using SharedTable = std::shared_ptr<const Table>;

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
  SharedTable table{};                   ///< that they were fitted to
  std::size_t best = 0;                  ///< among `fits`
  const Histogram* histogram = nullptr;  ///< for blocks and Knuth's rule
  const Rejection* rejection = nullptr;
  std::string unsaved{};  ///< why the output folder was not written, which does not lose the result
  std::shared_ptr<const GroupOutcomes> groups{};  ///< under the option "by"

  /// Whatever became of the saving.
  Status status() const;
};

struct GroupOutcomes {
  GroupTally tally;
  std::vector<GroupSummary> summaries;
  std::vector<std::optional<Outcome>> outcomes;  ///< empty without the option "draws"
};

Status status_of(const GroupTally& tally);

template <class Value>
std::shared_ptr<const Value> share(Value value) {
  return std::make_shared<const Value>(std::move(value));
}

Outcome outcome_of(const std::shared_ptr<const Result>& result, const SharedTable& table);
Outcome outcome_of(const std::shared_ptr<const Comparison>& comparison, const SharedTable& table);
Outcome outcome_of(const std::shared_ptr<const MixtureChoice>& choice, const SharedTable& table);
Outcome outcome_of(const std::shared_ptr<const Blocks>& blocks);
Outcome outcome_of(const std::shared_ptr<const KnuthBins>& bins);
Outcome outcome_of(const std::shared_ptr<const Rejection>& rejection);

}  // namespace kilochain
