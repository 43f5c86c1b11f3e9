#include "host/backend/cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace kilochain {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> chosen_folder() {
  for (const auto& [variable, below] : {std::pair{"KILOCHAIN_CACHE", "."},
                                        {"XDG_CACHE_HOME", "kilochain"},
                                        {"HOME", ".cache/kilochain"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0')
      return (fs::absolute(value) / below / "").lexically_normal().parent_path();
  }
  return std::nullopt;
}

/// A full disk costs the next run a compilation, and this one nothing.
void publish(const fs::path& entry, const std::string& bytes) {
  std::string draft = entry.string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return;
  close(descriptor);
  std::error_code ignored;
  if (write_bytes(draft, bytes)) fs::rename(draft, entry, ignored);
  fs::remove(draft, ignored);
}

}  // namespace

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string read_bytes(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

bool write_bytes(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  return file.good();
}

std::optional<fs::path> cache_folder() {
  auto folder = chosen_folder();
  if (!folder) return std::nullopt;
  std::error_code ignored;
  fs::create_directories(folder->parent_path(), ignored);
  mkdir(folder->c_str(), S_IRWXU);
  struct stat status{};
  const bool is_private = stat(folder->c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                          status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return is_private ? folder : std::nullopt;
}

std::string cached(const std::vector<std::string>& ingredients,
                   const std::function<std::string()>& build) {
  const auto folder = cache_folder();
  if (!folder) return build();
  std::string digests;
  for (const std::string& ingredient : ingredients) digests += digest(ingredient);
  const std::string key = digest(digests);
  const fs::path entry = *folder / key;

  const std::string stored = read_bytes(entry);
  if (stored.size() > digest_length) {
    std::string bytes = stored.substr(0, stored.size() - digest_length);
    if (stored.ends_with(digest(key + bytes))) return bytes;
  }
  std::string bytes = build();
  publish(entry, bytes + digest(key + bytes));
  return bytes;
}

}  // namespace kilochain
