#include "host/backend/host_module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <stdexcept>
#include <system_error>

#include "host/backend/cache.hpp"
#include "host/backend/host_compiler.hpp"
#include "host/backend/machine_code.hpp"

namespace kilochain {
namespace {

/// The loader takes two libraries with one path to be the same, and descriptors are reused. So the
/// path also spells out the file's inode, in steps that lead nowhere.
std::string unique_path(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  std::string steps;
  for (auto bits = status.st_ino; bits != 0; bits /= 2) steps += bits % 2 == 0 ? "//" : "./";
  return fmt::format("/proc/self/fd/{}{}", steps, descriptor);
}

/// Loads from memory, so that the bytes that run are the bytes that were checked.
std::shared_ptr<void> load(std::string_view bytes) {
  const int descriptor = memfd_create("kilochain-model", MFD_CLOEXEC);
  const std::string path = unique_path(descriptor);
  if (descriptor < 0 || !write_bytes(path, bytes)) {
    const int error = errno;
    close(descriptor);
    throw std::system_error(error, std::generic_category(), "cannot load the compiled model");
  }
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  close(descriptor);
  if (library == nullptr) {
    throw std::runtime_error(fmt::format("cannot load the compiled model: {}", dlerror()));
  }
  return {library, dlclose};
}

/// The libraries that were used last.
class RecentLibraries {
 public:
  template <class Build>
  std::shared_ptr<void> find_or_load(const std::string& key, const Build& build) {
    const std::shared_ptr<Slot> slot = slot_of(key);
    const std::lock_guard lock(slot->loading);
    if (!slot->library) slot->library = load(build());
    return slot->library;
  }

 private:
  static constexpr std::size_t capacity = 64;

  struct Slot {
    std::string key;
    std::mutex loading;
    std::shared_ptr<void> library;
  };

  std::shared_ptr<Slot> slot_of(const std::string& key) {
    const std::lock_guard lock(listing_);
    const auto found = std::ranges::find(slots_, key, &Slot::key);
    if (found != slots_.end()) {
      slots_.splice(slots_.begin(), slots_, found);
    } else {
      slots_.emplace_front(std::make_shared<Slot>())->key = key;
      if (slots_.size() > capacity) slots_.pop_back();
    }
    return slots_.front();
  }

  std::mutex listing_;
  std::list<std::shared_ptr<Slot>> slots_;  ///< the latest first
};

std::shared_ptr<void> library_of(const std::string& unit, std::string_view machine_code) {
  // Never destroyed, since a caller's threads may still be fitting while the process exits.
  static auto& recent = *new RecentLibraries();
  const std::string target = chosen_target();
  if (!machine_code.empty()) {
    const FoundCode found = find_machine_code(machine_code, unit, target);
    if (found.why_not.empty()) {
      return recent.find_or_load(digest(found.library), [&] { return found.library; });
    }
    if (const std::string reason = why_no_compiler(); !reason.empty()) {
      throw std::runtime_error(fmt::format("the module {}, and {}", found.why_not, reason));
    }
  }
  return recent.find_or_load(fmt::format("{}\n{}\n{}", chosen_compiler(), target, unit),
                             [&] { return compile_library(unit, target); });
}

}  // namespace

HostModule::HostModule(const std::string& unit, std::string_view machine_code)
    : library_(library_of(unit, machine_code)) {}

void* HostModule::symbol(const char* name) const {
  void* address = dlsym(library_.get(), name);
  if (address == nullptr)
    throw std::runtime_error(fmt::format("the compiled model lacks {}", name));
  return address;
}

}  // namespace kilochain
