// Seeded random cases. KILOCHAIN_FUZZ_FIRST and KILOCHAIN_FUZZ_TIMES choose others, and more.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "kilochain/error.hpp"
#include "tests/io/files.hpp"

namespace kilochain::fuzz {

using Words = std::vector<std::string>;

class Chance {
 public:
  explicit Chance(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class Item = std::string>
  Item any_of(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

  /// A few slips: bytes changed, and stretches dropped, repeated or replaced by `tokens`.
  std::string damaged(std::string text, const Words& tokens) {
    do {
      const std::size_t at = below(text.size() + 1);
      const std::size_t length = below(one_in(4) ? 40 : 3) + 1;
      switch (below(6)) {
        case 0: text.erase(at, length); break;
        case 1: text.insert(at, text.substr(below(text.size() + 1), length)); break;
        case 2: text.replace(at, 1, 1, static_cast<char>(below(256))); break;
        case 3: text.replace(at, length, any_of(tokens)); break;
        case 4: text.insert(at, any_of(tokens)); break;
        default: text.resize(one_in(4) ? at : text.size());
      }
    } while (one_in(2));
    return text;
  }

 private:
  std::mt19937_64 engine_;
};

inline std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

/// Gives `check` the file of each case that `make` writes, and returns the share that it accepts.
/// It may refuse by InputError alone. After a crash the file is still there, in TempDir().
template <class Make, class Check>
double share_accepted(std::uint64_t count, const Make& make, const Check& check) {
  const std::uint64_t first = from_environment("KILOCHAIN_FUZZ_FIRST", 0);
  count *= from_environment("KILOCHAIN_FUZZ_TIMES", 1);
  double accepted = 0;
  for (std::uint64_t seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    Chance chance(seed);
    const std::string text = make(chance);
    const ScratchFile file(text, ".fuzz");
    const testing::ScopedTrace trace("seed", static_cast<int>(seed), text);
    try {
      check(text, file.path);
      ++accepted;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr(":")) << "a refusal names its place";
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
  }
  return accepted / static_cast<double>(count);
}

}  // namespace kilochain::fuzz
