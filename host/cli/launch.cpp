#include "host/cli/launch.hpp"

#include "host/cli/signals.hpp"
#include "host/ranks/sharing.hpp"

namespace kilochain::cli {
namespace {

Workbench ranks_workbench;

}  // namespace

Status launch(std::span<const char* const> arguments, const std::function<Status()>& run,
              const std::function<Status(const std::function<Status()>&)>& guard) {
  std::unique_ptr<ranks::Ranks> ranks;
  const Status status = guard([&] {
    ranks = ranks::join_launched_ranks();
    if (!ranks) return run();
    ranks_workbench.ranks = ranks.get();
    choose_gpu(ranks->place().local_rank);
    std::string command;
    for (const char* argument : arguments.subspan(1)) command.append(argument).push_back('\0');
    if (ranks->leads()) {
      ranks->gather(command);
      return run();
    }
    defer_first_interrupt();  // Rank 0 gets the signal too, and may still need this one.
    return static_cast<Status>(ranks->assist(command, run));
  });
  if (ranks && ranks->leads()) ranks->dismiss(static_cast<int>(status));
  return status;
}

bool is_assisting() { return ranks_workbench.ranks != nullptr && !ranks_workbench.ranks->leads(); }

Status assist_with_densities() {
  ranks::serve_evaluations(*ranks_workbench.ranks);
  return Status::done;
}

void share_among_ranks(Options& options) {
  ranks::Ranks* ranks = ranks_workbench.ranks;
  if (ranks == nullptr) return;
  ranks_workbench.open = [ranks, threads = options.threads](const DeviceRequest& request) {
    return ranks::open_shared(*ranks, request, threads);
  };
  options.threads = ranks->threads(options.threads);
  options.workbench = &ranks_workbench;
}

}  // namespace kilochain::cli
