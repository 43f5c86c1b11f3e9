// The summaries of groups, for people and for programs. Each comes in pieces, so it can be
// streamed.
#pragma once

#include <string>

#include "kilochain/groups.hpp"

namespace kilochain {

/// All but the label.
GroupSummary summary_of_group(const GroupResult& result);
GroupSummary summary_of_error(GroupStatus status, const std::string& message, std::size_t rows);

/// "done", "failed", "bad input" or "not converged".
const char* status_name(GroupStatus status);

/// The pieces of {"groups": {LABEL: result, ...}, ...}, with a line for each group.
class GroupsJson {
 public:
  std::string next(const GroupSummary& group);
  std::string end(const GroupTally& tally) const;

 private:
  bool started_ = false;
};

/// Labels are padded to the widest so far.
class GroupsText {
 public:
  std::string next(const GroupSummary& group);
  std::string end(const GroupTally& tally) const;

 private:
  std::size_t label_width_ = 8;
};

}  // namespace kilochain
