// How the program answers Ctrl-C and the signals of failed writes.
#pragma once

namespace kilochain::cli {

/// From now on Ctrl-C exits at once with status 130, and a write to a closed pipe or past the
/// file size limit fails like any other.
void install_signal_handlers();

/// From now on the first Ctrl-C only sets interrupt_requested(). The second still exits at once.
void defer_first_interrupt();

bool interrupt_requested();

}  // namespace kilochain::cli
