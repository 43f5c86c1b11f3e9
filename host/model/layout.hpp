// Packs values end to end, when some have one entry per group and groups are counted at run time.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "host/model/interpreter.hpp"

namespace kilochain::model {

class Layout {
 public:
  /// The node's entry, which is made on first use.
  int entry(Expr node) {
    const auto [place, added] = entry_of_.try_emplace(node.id, static_cast<int>(nodes_.size()));
    if (added) {
      nodes_.push_back(node);
      before_.push_back(before_.back());
      ++before_.back()[node->domain];
    }
    return place->second;
  }

  const std::vector<Expr>& nodes() const { return nodes_; }

  int offset(int entry, const Selection& selection) const {
    int total = 0;
    for (const auto& [domain, count] : before_[entry]) total += count * selection.size(domain);
    return total;
  }

  int size(const Selection& selection) const {
    return offset(static_cast<int>(nodes_.size()), selection);
  }

  /// The node's offset in generated code, where `size` holds the groupings' sizes.
  std::string offset_code(Expr node) {
    const int index = entry(node);
    std::string code;
    for (const auto& [domain, count] : before_[index]) {
      code += domain == whole ? std::to_string(count)
                              : fmt::format(" + {} * size[{}]", count, domain - first_grouping);
    }
    return code;
  }

 private:
  std::vector<Expr> nodes_;
  std::map<int, int> entry_of_;
  std::vector<std::map<Domain, int>> before_{{{whole, 0}}};  ///< how many of each precede an entry
};

}  // namespace kilochain::model
