// Where each parameter lies in a position: the shared ones first, then those of each grouping.
#pragma once

#include <fmt/format.h>

#include <map>
#include <string>

#include "host/model/interpreter.hpp"

namespace kilochain::model {

/// Groupings go from the fewest coordinates to the most, since only the last can be the spokes of a
/// metric. Generated code suits every table, so it finds that order at run time.
class PositionLayout {
 public:
  void add(Expr leaf) { place_of_[leaf.id] = counts_[leaf->domain]++; }

  int shared() const { return counts_.at(whole); }

  int size(const Selection& selection) const {
    int total = 0;
    for (const auto& [domain, count] : counts_) total += length(domain, selection);
    return total;
  }

  Domain last_domain(const Selection& selection) const {
    Domain last = whole;
    for (const auto& [domain, count] : counts_) {
      if (precedes(last, domain, selection)) last = domain;
    }
    return last;
  }

  int offset(Expr leaf, const Selection& selection) const {
    int total = place_of_.at(leaf.id) * selection.size(leaf->domain);
    for (const auto& [domain, count] : counts_) {
      if (precedes(domain, leaf->domain, selection)) total += length(domain, selection);
    }
    return total;
  }

  /// The same in generated code, where `size` holds the groupings' sizes.
  std::string offset_code(Expr leaf) const {
    const Domain own = leaf->domain;
    if (own == whole) return std::to_string(place_of_.at(leaf.id));
    const auto times_size = [](int count, Domain domain) {
      return fmt::format("{} * size[{}]", count, domain - first_grouping);
    };
    std::string code = fmt::format("{} + {}", shared(), times_size(place_of_.at(leaf.id), own));
    for (const auto& [domain, count] : counts_) {
      if (domain == whole || domain == own) continue;
      code += fmt::format(" + ({0} {1} {2} ? {0} : 0)", times_size(count, domain),
                          domain < own ? "<=" : "<", times_size(counts_.at(own), own));
    }
    return code;
  }

 private:
  int length(Domain domain, const Selection& selection) const {
    return counts_.at(domain) * selection.size(domain);
  }

  bool precedes(Domain a, Domain b, const Selection& selection) const {
    if (a == whole || b == whole) return b != whole;
    return std::pair(length(a, selection), a) < std::pair(length(b, selection), b);
  }

  std::map<int, int> place_of_;  ///< by node, among the parameters of its domain
  std::map<Domain, int> counts_{{whole, 0}};
};

}  // namespace kilochain::model
