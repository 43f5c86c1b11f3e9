#include "host/io/memory.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "kilochain/error.hpp"

namespace kilochain::io {
namespace {

struct MemoryLimit {
  double bytes;
  double used;
  std::string_view owner;

  double spare() const { return std::max(bytes - used, 0.0); }
};

MemoryLimit tightest_limit() {
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  double mapped = 0;
  double resident = 0;
  double from_files = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> from_files;
  const double held = (resident - from_files) * page;
  const auto ulimit = [](auto resource) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return static_cast<double>(limit.rlim_cur);
  };
  return std::ranges::min(
      {MemoryLimit{static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page, held, "this machine"},
       MemoryLimit{control_group_limit("/proc/self/cgroup", "/sys/fs/cgroup"), held,
                   "the job's control group"},
       MemoryLimit{ulimit(RLIMIT_DATA), held, "ulimit -d"},
       MemoryLimit{ulimit(RLIMIT_AS), mapped * page, "ulimit -v"}},
      {}, &MemoryLimit::spare);
}

}  // namespace

/// A line is ID:CONTROLLERS:PATH, and version 2 names no controller. Inside a container the path
/// may not exist, and the mount itself is the group.
double control_group_limit(const std::filesystem::path& membership,
                           const std::filesystem::path& mount) {
  double least = std::numeric_limits<double>::infinity();
  std::ifstream lines(membership);
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    std::filesystem::path group = mount / controllers;
    const auto read_limit = [&] {
      std::ifstream file(group / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (double bytes = 0; file >> bytes) least = std::min(least, bytes);
    };
    read_limit();
    for (const std::filesystem::path& part : std::filesystem::path(path).relative_path()) {
      group /= part;
      read_limit();
    }
  }
  return least;
}

double spare_memory() { return tightest_limit().spare(); }

void require_memory(double bytes, std::string_view what, std::string_view remedy) {
  if (bytes < unchecked_bytes) return;
  const MemoryLimit limit = tightest_limit();
  if (bytes <= limit.spare()) return;
  throw InputError(fmt::format(
      "{} would take about {} of memory, but {} allows {} and {} is left; {}", what,
      bytes_text(bytes), limit.owner, bytes_text(limit.bytes), bytes_text(limit.spare()), remedy));
}

std::string bytes_text(double bytes) {
  if (bytes < 1e6) return fmt::format("{:.0f} kB", bytes / 1e3);
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace kilochain::io
