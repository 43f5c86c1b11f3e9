// Checked output, and the drawing of the progress bar.
#include "host/cli/console.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <string>
#include <system_error>

namespace kilochain::cli {
namespace {

constexpr int bar_cells = 24;
constexpr int line_cells = 56;
constexpr std::chrono::milliseconds frame_time(100);

bool put(std::string_view text, std::FILE* stream) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

}  // namespace

void print_result(std::string_view text) {
  if (put(text, stdout)) return;
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void print_message(std::string_view kind, std::string_view message) noexcept {
  std::fprintf(stderr, "%.*s: %.*s%s", static_cast<int>(kind.size()), kind.data(),
               static_cast<int>(message.size()), message.data(),
               message.ends_with('\n') ? "" : "\n");
}

bool streams_are_joined() {
  struct stat out{};
  struct stat err{};
  return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
         out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fprintf(stderr, "\r%*s\r", line_cells, "");
}

void ProgressBar::update(const Progress& progress) {
  if (!on_terminal_) return;
  const Clock::time_point now = Clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + frame_time;
  drawn_ = true;
  const double fraction = std::fmin(std::fmax(progress.fraction, 0.0), 1.0);
  const std::string filled(static_cast<std::size_t>(fraction * bar_cells), '#');
  const std::string line =
      fmt::format("{:9} [{:.<{}}] {:3.0f}%  {:.1f} s", progress.phase, filled, bar_cells,
                  100 * fraction, std::chrono::duration<double>(now - start_).count());
  put(fmt::format("\r{:{}}", line, line_cells), stderr);
}

}  // namespace kilochain::cli
