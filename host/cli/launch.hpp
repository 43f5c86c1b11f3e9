// The program's place among the processes that mpirun or srun has started, if there are others.
#pragma once

#include <functional>
#include <span>

#include "host/cli/command.hpp"
#include "kilochain/fit.hpp"

namespace kilochain::cli {

/// Alone, and on rank 0, returns `guard(run)`, where `guard` reports exceptions. The other ranks
/// call `run` too, and leave its errors to rank 0, whose status they return.
Status launch(std::span<const char* const> arguments, const std::function<Status()>& run,
              const std::function<Status(const std::function<Status()>&)>& guard);

/// Whether this is one of the other ranks, which print and save nothing.
bool is_assisting();

/// What those do for any command that is not by groups.
Status assist_with_densities();

/// Makes the fits that get these options use all the ranks.
void share_among_ranks(Options& options);

}  // namespace kilochain::cli
