// Compiles models for other instruction sets than this processor's best.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "host/backend/host_compiler.hpp"

namespace kilochain::test {

/// One -march for each width of vector that runs here, the widest first.
inline std::vector<std::string> vector_targets() {
#if defined(__x86_64__)
  std::vector<std::string> targets;
  if (__builtin_cpu_supports("avx512dq")) targets.emplace_back("x86-64-v4");
  if (__builtin_cpu_supports("avx2")) targets.emplace_back("x86-64-v3");
  targets.emplace_back("x86-64");
  return targets;
#else
  return {"native"};
#endif
}

/// While it lives, models are compiled for this -march.
class ChosenTarget {
 public:
  explicit ChosenTarget(const std::string& march) { choose(march); }
  ChosenTarget(const ChosenTarget&) = delete;
  ChosenTarget& operator=(const ChosenTarget&) = delete;
  ~ChosenTarget() { choose(before_); }

 private:
  static void choose(const std::string& march) { setenv("KILOCHAIN_MARCH", march.c_str(), 1); }

  std::string before_ = chosen_target();
};

}  // namespace kilochain::test
