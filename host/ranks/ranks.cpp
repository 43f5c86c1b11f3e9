#include "host/ranks/ranks.hpp"

#include <fmt/core.h>
#include <tbb/info.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "host/backend/cache.hpp"
#include "host/checkpoint/archive.hpp"
#include "host/shared_library.hpp"
#include "host/stopwatch.hpp"
#include "kilochain/error.hpp"

namespace kilochain::ranks {
namespace {

constexpr const char* way_out = "to let each process work alone, set KILOCHAIN_MPI=off";

/// Not a std::exception, so that nothing but `assist` catches it.
struct Dismissed {
  int status = 0;
};

/// MPI's own waiting spins, which would take a core from the threads at work. This spins only at
/// first, and then sleeps for a small part of the time that it has waited.
template <class Test>
auto until(const Test& test) {
  constexpr double spinning_seconds = 1e-3;
  constexpr double longest_nap = 2e-3;
  for (const Stopwatch waiting;;) {
    if (auto answer = test()) return answer;
    if (const double waited = waiting.seconds(); waited < spinning_seconds) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::min(waited / 50, longest_nap)));
    }
  }
}

/// What MPICH and its kin, Open MPI, and Slurm with PMIx say.
long launched_size() {
  const bool pmix = std::getenv("PMIX_RANK") != nullptr;
  for (const char* name :
       {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", pmix ? "SLURM_STEP_NUM_TASKS" : ""}) {
    if (const char* size = std::getenv(name)) return std::strtol(size, nullptr, 10);
  }
  return 1;
}

/// Beside the program in a build, and with the libraries once it is installed.
std::filesystem::path link_library() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const auto& place : {folder, folder / KILOCHAIN_LIBRARIES_FROM_PROGRAM}) {
    if (exists(place / "libkilochain_mpi.so")) return place / "libkilochain_mpi.so";
  }
  throw InputError(fmt::format(
      "this program was started on several ranks, but built without MPI; install MPICH or Open "
      "MPI and build it again or, {}",
      way_out));
}

}  // namespace

int Ranks::threads(int asked) const {
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / place_.local_size;
  return asked > 0 ? asked : std::clamp(share, 1, tbb::info::default_concurrency());
}

void Ranks::gather(const std::string& command) {
  for (int rank = 1; rank < place_.size; ++rank) {
    const Message message = wait();
    if (message.bytes == digest(command)) continue;
    throw InputError(
        fmt::format("rank {} was given another command than rank 0; {}", message.from, way_out));
  }
  send_to_all(Tag::start, {});
  flush();
}

void Ranks::dismiss(int status) {
  send_to_all(Tag::dismissal, std::to_string(status));
  for (int left = place_.size - 1; left > 0;) {
    if (until([&] { return link_->poll(); })->tag == Tag::farewell) --left;
  }
}

int Ranks::assist(const std::string& command, const std::function<void()>& work) {
  try {
    send(0, Tag::command, digest(command));
    wait();
    try {
      work();
    } catch (const std::exception& error) {
      const bool bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
      send(0, Tag::failure, checkpoint::encode(bad_input, std::string(error.what())));
    }
    for (;;) wait();
  } catch (const Dismissed& dismissal) {
    send(0, Tag::farewell, {});
    return dismissal.status;
  }
}

void Ranks::send(int to, Tag tag, std::string bytes) {
  link_->send(to, tag, std::make_shared<const std::string>(std::move(bytes)));
}

void Ranks::send_to_all(Tag tag, std::string bytes) {
  const auto shared = std::make_shared<const std::string>(std::move(bytes));
  for (int rank = 1; rank < place_.size; ++rank) link_->send(rank, tag, shared);
}

void Ranks::flush() {
  until([&] { return !link_->is_sending(); });
}

std::optional<Message> Ranks::poll() {
  std::optional<Message> message = link_->poll();
  if (message && message->tag == Tag::dismissal) throw Dismissed{std::stoi(message->bytes)};
  if (!message || message->tag != Tag::failure) return message;
  bool bad_input = false;
  std::string reason;
  checkpoint::decode(message->bytes, bad_input, reason);
  reason = fmt::format("on rank {}: {}", message->from, reason);
  if (bad_input) throw InputError(reason);
  throw std::runtime_error(reason);
}

Message Ranks::wait() {
  return until([&] { return poll(); }).value();
}

std::unique_ptr<Ranks> join_launched_ranks() {
  const char* choice = std::getenv("KILOCHAIN_MPI");
  const long size = launched_size();
  if (size <= 1 || (choice != nullptr && choice == std::string_view("off"))) return nullptr;
  const SharedLibrary library(link_library().c_str(), "the MPI that kilochain was built with");
  auto ranks = std::make_unique<Ranks>(
      std::unique_ptr<Link>(library.find<Link*()>("kilochain_open_link")()));
  if (ranks->place().size > 1) return ranks;
  throw InputError(fmt::format(
      "{} processes were started, but MPI sees one; use the launcher of the MPI that kilochain was "
      "built with or, {}",
      size, way_out));
}

}  // namespace kilochain::ranks
