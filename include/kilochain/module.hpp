// Compiling a model ahead of time, for machines that have no compiler.
#pragma once

#include <filesystem>
#include <string_view>

#include "kilochain/fit.hpp"

namespace kilochain {

inline constexpr std::string_view module_extension = ".kcm";

/// Writes a module: the model's text, and its machine code for this processor and for the common
/// instruction sets of its architecture. `read_model` reads it, and it suits any table. A module
/// is a program, so use only those that you trust.
/// Throws InputError for a bad model, or a path that does not end in `module_extension`.
void compile(const ModelText& model, const std::filesystem::path& path);

}  // namespace kilochain
