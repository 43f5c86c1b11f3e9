// How much memory the process may use, and the refusal of work that needs more.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace kilochain::io {

/// The least limit of the control groups in `membership`, which is laid out as /proc/self/cgroup,
/// and of those above them. Slurm and containers set these. Infinity if there is none.
double control_group_limit(const std::filesystem::path& membership,
                           const std::filesystem::path& mount);

/// Bytes that may yet be allocated, under the machine's, the control group's and `ulimit`'s limits.
double spare_memory();

/// Needs under this are granted without a look, which would slow a small fit.
inline constexpr double unchecked_bytes = 32e6;

/// Throws InputError, with the figures, unless so many more bytes fit.
void require_memory(double bytes, std::string_view what, std::string_view remedy);

/// As in "640 MB" and "12.5 GB".
std::string bytes_text(double bytes);

}  // namespace kilochain::io
