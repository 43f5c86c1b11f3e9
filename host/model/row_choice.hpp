// A caller's limits on the rows that a model is fitted to.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace kilochain::model {

struct RowChoice {
  std::vector<std::size_t> excluded{};  ///< indices into the table
  /// Only this many of the used rows enter the likelihood; see Selection::prefix_of.
  std::optional<std::size_t> prefix{};
};

}  // namespace kilochain::model
