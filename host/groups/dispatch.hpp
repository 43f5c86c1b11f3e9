// Deals groups to this process's threads and to any other ranks, and puts the results in order.
#pragma once

#include "host/groups/job.hpp"
#include "host/ranks/ranks.hpp"

namespace kilochain::groups {

/// Delivers the groups from `first` on, for as long as `goes_on`, which is asked many times a
/// second. Work runs only so far ahead of delivery, so memory stays flat. `ranks` may be null.
void dispatch(const Job& job, std::size_t first, ranks::Ranks* ranks,
              const std::function<void(Group&&)>& deliver, const std::function<bool()>& goes_on);

/// On the other ranks. It ends only by the dismissal or an error.
[[noreturn]] void serve(const Job& job, ranks::Ranks& ranks);

}  // namespace kilochain::groups
