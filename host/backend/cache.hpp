// Keeps compiled code between runs.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace kilochain {

/// $KILOCHAIN_CACHE, or kilochain under $XDG_CACHE_HOME or ~/.cache. It is made if need be.
/// Nothing if it cannot be, or if someone else could write to it: its entries are run as code.
std::optional<std::filesystem::path> cache_folder();

/// What `build` returns, or returned before for the same ingredients. These must name everything
/// that the result depends on. Entries carry a checksum and appear by rename, so damaged ones are
/// rebuilt and any number of processes may race.
std::string cached(const std::vector<std::string>& ingredients,
                   const std::function<std::string()>& build);

inline constexpr std::size_t digest_length = 32;

/// A 128-bit hash, in hexadecimal.
std::string digest(std::string_view bytes);

/// The whole file, or "" if it cannot be read.
std::string read_bytes(const std::filesystem::path& path);
bool write_bytes(const std::filesystem::path& path, std::string_view bytes);

}  // namespace kilochain
