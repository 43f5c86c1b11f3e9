// The bytes are: a digest of the rest, a digest of the source, and for each target a line
// "NAME SIZE" followed by a shared library of that size.
#include "host/backend/machine_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <sstream>
#include <vector>

#include "host/backend/cache.hpp"
#include "host/backend/embedded.hpp"
#include "host/backend/host_compiler.hpp"

namespace kilochain {
namespace {

struct CodeTarget {
  std::string march;
  bool runs_here;

  /// Native code is only for a processor just like the one that it was made on.
  std::string name() const { return march == "native" ? digest(processor_features()) : march; }
};

/// The best first.
std::vector<CodeTarget> code_targets() {
#if defined(__x86_64__)
#define KILOCHAIN_HAS(feature) (__builtin_cpu_supports(feature) != 0)
  const bool v2 = KILOCHAIN_HAS("sse4.2") && KILOCHAIN_HAS("popcnt");
  const bool v3 = v2 && KILOCHAIN_HAS("avx2") && KILOCHAIN_HAS("fma") && KILOCHAIN_HAS("bmi") &&
                  KILOCHAIN_HAS("bmi2");
  const bool v4 = v3 && KILOCHAIN_HAS("avx512f") && KILOCHAIN_HAS("avx512bw") &&
                  KILOCHAIN_HAS("avx512cd") && KILOCHAIN_HAS("avx512dq") &&
                  KILOCHAIN_HAS("avx512vl");
#undef KILOCHAIN_HAS
  return {{"native", true}, {"x86-64-v4", v4}, {"x86-64-v3", v3}, {"x86-64-v2", v2}};
#elif defined(__aarch64__)
  return {{"native", true}, {"armv8-a", true}};
#else
  return {{"native", true}};
#endif
}

std::string source_digest(const std::string& unit) {
  return digest(unit + std::string(embedded_headers_digest()));
}

/// Empty if there is no such entry.
std::string_view entry_named(std::string_view entries, const std::string& wanted) {
  for (std::size_t end = 0; (end = entries.find('\n')) != std::string_view::npos;) {
    std::string name;
    std::size_t size = 0;
    std::istringstream(std::string(entries.substr(0, end))) >> name >> size;
    const std::string_view library = entries.substr(end + 1, size);
    if (name == wanted) return library;
    entries.remove_prefix(end + 1 + library.size());
  }
  return {};
}

}  // namespace

std::string make_machine_code(const std::string& unit) {
  const std::vector<CodeTarget> targets = code_targets();
  std::vector<std::string> entries(targets.size());
  tbb::parallel_for(std::size_t{0}, targets.size(), [&](std::size_t i) {
    const std::string library = compile_library(unit, targets[i].march);
    entries[i] = fmt::format("{} {}\n{}", targets[i].name(), library.size(), library);
  });
  const std::string rest = fmt::format("{}{}", source_digest(unit), fmt::join(entries, ""));
  return digest(rest) + rest;
}

FoundCode find_machine_code(std::string_view machine_code, const std::string& unit,
                            const std::string& target) {
  const std::string_view rest = machine_code.substr(std::min(digest_length, machine_code.size()));
  if (!machine_code.starts_with(digest(rest))) return {.why_not = "is damaged"};
  if (!rest.starts_with(source_digest(unit))) {
    return {.why_not = "was made by another version of kilochain, or from another model"};
  }
  for (const CodeTarget& candidate : code_targets()) {
    if (!candidate.runs_here || (target != "native" && target != candidate.march)) continue;
    const std::string_view library = entry_named(rest.substr(digest_length), candidate.name());
    if (!library.empty()) return {.library = library};
  }
  return {.why_not = "has no code for this processor"};
}

}  // namespace kilochain
