// The signal handlers, and the two flags that they share with the program.
#include "host/cli/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace kilochain::cli {
namespace {

static_assert(std::atomic<bool>::is_always_lock_free, "a signal handler must not take a lock");
std::atomic<bool> deferring = false;
std::atomic<bool> requested = false;

void on_interrupt(int signal) {
  // A scheduler's SIGTERM can come twice, by way of a wrapper too; SIGKILL is its last word.
  if (!deferring || (requested.exchange(true) && signal == SIGINT)) _exit(128 + signal);
}

/// Unlike SIG_IGN, a handler is not passed on to the compiler that a fit may start.
void do_nothing(int /*signal*/) {}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void install_signal_handlers() {
  handle(SIGINT, on_interrupt);
  handle(SIGTERM, on_interrupt);
  handle(SIGPIPE, do_nothing);
  handle(SIGXFSZ, do_nothing);
}

void defer_first_interrupt() { deferring = true; }

bool interrupt_requested() { return requested; }

}  // namespace kilochain::cli
