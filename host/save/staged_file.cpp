// Checked writes and an atomic rename.
#include "host/save/staged_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

namespace kilochain {

std::filesystem::path draft_of(const std::filesystem::path& target, int attempt) {
  return target.parent_path() / fmt::format(".{}.{}.part", target.filename().string(), attempt);
}

StagedFile::StagedFile(std::filesystem::path target) : target_(std::move(target)) {
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    hidden_ = draft_of(target_, attempt);
    descriptor_ = ::open(hidden_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail(errno);
  }
}

StagedFile::~StagedFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!hidden_.empty()) ::unlink(hidden_.c_str());
}

void StagedFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void StagedFile::write_with(const std::function<void(const std::filesystem::path&)>& write_to) {
  try {
    write_to(hidden_);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", target_.string(), error.what()));
  }
}

void StagedFile::finish() {
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail(errno);
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
}

void StagedFile::publish(Existing existing) {
  const unsigned flags = existing == Existing::keep ? RENAME_NOREPLACE : 0;
  if (::renameat2(AT_FDCWD, hidden_.c_str(), AT_FDCWD, target_.c_str(), flags) != 0) {
    if (errno != EINVAL && errno != ENOSYS) fail(errno);
    // Network file systems cannot test and rename in one step.
    if (existing == Existing::keep && ::access(target_.c_str(), F_OK) == 0) fail(EEXIST);
    if (std::rename(hidden_.c_str(), target_.c_str()) != 0) fail(errno);
  }
  hidden_.clear();
}

void StagedFile::fail(int error) const {
  throw std::system_error(error, std::generic_category(), "cannot write " + target_.string());
}

}  // namespace kilochain
