// What is to be done for each group of a table.
#pragma once

#include <functional>

#include "host/checkpoint/identity.hpp"
#include "kilochain/groups.hpp"

namespace kilochain {

KILOCHAIN_FIELDS(GroupFigure, name, value)
KILOCHAIN_FIELDS(GroupSummary, label, status, rows, best, figures, message, json, text)

namespace groups {

struct Job {
  const Table& table;
  RowGroups groups;
  Options options;
  bool keeps_results;
  /// Called on many threads at once, with a group's rows and its own options.
  std::function<GroupResult(const Table&, const Options&)> call;
  /// All that the results depend on.
  std::function<checkpoint::Identity()> identify;
};

}  // namespace groups
}  // namespace kilochain
