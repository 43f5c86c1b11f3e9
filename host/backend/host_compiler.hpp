// Compiles generated code with the system's C++ compiler.
#pragma once

#include <string>

namespace kilochain {

/// $KILOCHAIN_CXX, or "" to use the first of g++, c++ and clang++ on the path.
std::string chosen_compiler();

/// The -march to compile for: $KILOCHAIN_MARCH, or "native".
std::string chosen_target();

/// What -march=native depends on, since files may be shared by unlike machines.
const std::string& processor_features();

/// Why `compile_library` cannot work here and what to install, or "" if it can.
std::string why_no_compiler();

/// The bytes of a shared library, through the cache. `unit` may include the embedded headers.
std::string compile_library(const std::string& unit, const std::string& target);

}  // namespace kilochain
