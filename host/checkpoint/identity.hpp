// All that a run's results depend on, so that a checkpoint can refuse another run by name.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/checkpoint/archive.hpp"
#include "kilochain/fit.hpp"

namespace kilochain::checkpoint {

struct Trait {
  std::string what;   ///< as a message names it: "--seed", "the model"
  std::string value;  ///< short text, or a `hash_of` something long
};
KILOCHAIN_FIELDS(Trait, what, value)

using Identity = std::vector<Trait>;

/// A value that messages leave out.
std::string hash_of(std::string_view bytes);

/// The names of files, the threads and the time limit are no part of it.
Identity identify(std::string_view command, const Table& table, std::span<const ModelText> models,
                  const Options& options);

/// Throws InputError, naming the traits that both have and that differ.
void require_same(const Identity& saved, const Identity& now, const std::filesystem::path& folder);

}  // namespace kilochain::checkpoint
