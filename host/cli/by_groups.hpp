// What fit, compare and mixture do under --by.
#pragma once

#include <functional>

#include "host/cli/command.hpp"
#include "host/cli/fitting.hpp"
#include "kilochain/groups.hpp"

namespace kilochain::cli {

/// Prints each group as `work` delivers it, and returns the worst group's status.
Status run_by_groups(const FittingArguments& arguments,
                     const std::function<GroupTally(const By&, const Options&)>& work);

}  // namespace kilochain::cli
