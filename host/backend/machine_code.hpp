// One unit compiled for several kinds of processor: what a module holds besides the model's text.
#pragma once

#include <string>
#include <string_view>

namespace kilochain {

/// Compiles for this very processor, and for each common instruction set of its architecture.
std::string make_machine_code(const std::string& unit);

struct FoundCode {
  std::string_view library{};  ///< a part of the machine code
  std::string why_not{};       ///< if there is none, a predicate such as "is damaged"
};

/// The best library that was made from `unit`, with the same headers, and that this processor can
/// run. A `target` other than "native" admits only that instruction set.
FoundCode find_machine_code(std::string_view machine_code, const std::string& unit,
                            const std::string& target);

}  // namespace kilochain
