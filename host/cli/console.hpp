// Results on standard output; messages and progress on standard error.
#pragma once

#include <chrono>
#include <string_view>

#include "kilochain/fit.hpp"

namespace kilochain::cli {

/// Writes to standard output. Throws std::system_error unless all of the text arrives.
void print_result(std::string_view text);

/// Writes "kind: message" to standard error.
void print_message(std::string_view kind, std::string_view message) noexcept;

/// Whether both streams lead to one terminal, pipe or file.
bool streams_are_joined();

/// Appears only on a terminal and after half a second, and is wiped when it is destroyed.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_ + std::chrono::milliseconds(500);
};

}  // namespace kilochain::cli
