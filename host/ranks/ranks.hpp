// A job of several processes. Rank 0 runs the command, and alone prints, saves and checkpoints.
// The others do what it asks of them until it dismisses them, and report any error to it.
#pragma once

#include <functional>

#include "host/ranks/link.hpp"

namespace kilochain::ranks {

class Ranks {
 public:
  explicit Ranks(std::unique_ptr<Link> link) : link_(std::move(link)), place_(link_->place()) {}

  const Place& place() const { return place_; }
  bool leads() const { return place_.rank == 0; }
  /// `asked` unless it is 0, and then this rank's share of the machine's cores.
  int threads(int asked) const;

  /// On rank 0, before all else. Throws InputError unless all were given this command.
  void gather(const std::string& command);
  /// On rank 0, after all else.
  void dismiss(int status);
  /// On the others: runs `work`, which ends at the dismissal, or sooner by an error. Returns
  /// rank 0's status, since a launcher may report that of any rank.
  int assist(const std::string& command, const std::function<void()>& work);

  void send(int to, Tag tag, std::string bytes);
  void send_to_all(Tag tag, std::string bytes);
  /// Waits until all that was sent has gone.
  void flush();
  /// On rank 0, these two throw the error that another has met.
  std::optional<Message> poll();
  Message wait();

 private:
  std::unique_ptr<Link> link_;
  Place place_;
};

/// Null unless a launcher such as mpirun or srun started this process among others, and
/// KILOCHAIN_MPI is not "off". Throws InputError if they cannot be reached.
std::unique_ptr<Ranks> join_launched_ranks();

}  // namespace kilochain::ranks
