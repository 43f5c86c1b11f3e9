// Explains why the parser could not go on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "host/language/syntax.hpp"

namespace kilochain::syntax {

enum class Expected : std::uint8_t { value, relation, tilde, closer, line_end };

/// Where the parser stopped, and what it was in the middle of. All are byte offsets.
struct DeadEnd {
  Expected expected = Expected::value;
  std::size_t offset = 0;
  std::size_t statement = 0;
  std::optional<std::size_t> opener;  ///< the innermost open bracket
  bool in_test = false;               ///< or else in a model
};

/// The error that names the most likely cause.
InputError explain(const ModelText& model, const DeadEnd& stop);

}  // namespace kilochain::syntax
