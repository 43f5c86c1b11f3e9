// Messages between the processes of a job. It is all that the project asks of MPI.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace kilochain::ranks {

enum class Tag : std::uint8_t {
  // From rank 0:
  start,
  assignment,  ///< groups to fit
  device,      ///< the density that the next messages are about
  memory,      ///< a piece of a buffer that it reads
  release,     ///< buffers that it no longer reads
  evaluation,
  dismissal,
  // To it:
  command,  ///< a digest of its command line
  ready,    ///< to fit groups
  groups,
  evaluated,
  failure,
  farewell,
};

struct Message {
  int from = 0;
  Tag tag{};
  std::string bytes;
};

struct Place {
  int rank = 0;
  int size = 1;
  int local_rank = 0;  ///< among the ranks on this machine
  int local_size = 1;
};

/// For one thread at a time. Messages between two ranks arrive in order.
class Link {
 public:
  virtual ~Link() = default;

  virtual Place place() const = 0;
  /// Does not wait. A message is under 2 GiB.
  virtual void send(int to, Tag tag, std::shared_ptr<const std::string> bytes) = 0;
  virtual bool is_sending() = 0;
  virtual std::optional<Message> poll() = 0;
};

}  // namespace kilochain::ranks

/// In libkilochain_mpi.so. The caller owns the link.
extern "C" kilochain::ranks::Link* kilochain_open_link();
