// groups.csv: a line for each group, and a column for each figure that any group has.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "kilochain/groups.hpp"

namespace kilochain::groups {

class TableLayout {
 public:
  /// Every group passes through here before any line is made.
  void make_room_for(const GroupSummary& group);

  const std::vector<std::string>& names() const { return names_; }
  /// One for each name; NaN where the group has none.
  std::vector<double> values(const GroupSummary& group) const;

  /// `column` is the one that the groups are by.
  std::string header(const std::string& column) const;
  std::string line(const GroupSummary& group) const;

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> places_;
  bool has_best_ = false;
};

}  // namespace kilochain::groups
