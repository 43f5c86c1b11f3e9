// The output folder of a run by groups: a journal of the finished ones, and the files made from it.
#pragma once

#include <optional>

#include "host/checkpoint/journal.hpp"
#include "host/groups/job.hpp"
#include "host/groups/table_layout.hpp"
#include "host/save/output_folder.hpp"

namespace kilochain::groups {

class Ledger {
 public:
  /// Throws InputError for a folder that cannot be used, or for the checkpoint of another run.
  Ledger(const CheckpointOptions& options, checkpoint::Identity identity);

  /// The next group that an earlier run finished. Read them all before adding any.
  std::optional<GroupSummary> recall();
  void add(const GroupSummary& group);
  void commit_if_due();
  /// Commits, and writes summary.json and groups.csv. A run in which no group gave a result
  /// replaces no earlier run, and adds a warning that says so.
  void close(GroupTally& tally);

 private:
  /// Writes `piece_of` each group in the journal.
  void copy_groups(StagedFile& file,
                   const std::function<std::string(const GroupSummary&)>& piece_of) const;

  CheckpointOptions options_;
  checkpoint::Identity identity_;
  std::unique_ptr<checkpoint::Journal> journal_;
  OutputFolder folder_;
  TableLayout layout_;
  bool has_news_ = false;
  bool spares_earlier_run_;  ///< until a group gives a result
};

}  // namespace kilochain::groups
