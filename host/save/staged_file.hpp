// A file that appears whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace kilochain {

/// What to do about a file that is already there.
enum class Existing : std::uint8_t { keep, replace };

/// The hidden name that a target is written under, if those of the earlier attempts are taken.
std::filesystem::path draft_of(const std::filesystem::path& target, int attempt);

/// Writes under a hidden name beside the target, and removes that unless it is published.
/// Every failure throws std::runtime_error, with the target's name and the system's reason.
class StagedFile {
 public:
  explicit StagedFile(std::filesystem::path target);
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  void write(std::string_view bytes);
  /// For a library that must open the file itself: `write_to` overwrites the path that it is given,
  /// and throws std::runtime_error with the reason if it cannot.
  void write_with(const std::function<void(const std::filesystem::path&)>& write_to);
  /// Waits for the disk, since some file systems report only then that they are full.
  void finish();
  /// Renames the finished file to the target. Keeping an existing target is a failure.
  void publish(Existing existing);

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path target_;
  std::filesystem::path hidden_;
  int descriptor_ = -1;
};

}  // namespace kilochain
