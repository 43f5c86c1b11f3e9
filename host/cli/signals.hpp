// How the program answers Ctrl-C, SIGTERM and the signals of failed writes.
#pragma once

namespace kilochain::cli {

/// From now on Ctrl-C and SIGTERM exit at once, and a write to a closed pipe or past the file size
/// limit fails like any other.
void install_signal_handlers();

/// From now on those two only set interrupt_requested(). A second Ctrl-C still exits at once.
void defer_first_interrupt();

bool interrupt_requested();

}  // namespace kilochain::cli
