// The Link on MPI. It is a library of its own, so that nothing else needs MPI to start.
// MPI's default handler ends the whole job on any error, so no status is checked here.
#include <mpi.h>

#include <climits>
#include <stdexcept>
#include <vector>

#include "host/ranks/link.hpp"

namespace kilochain::ranks {
namespace {

class MpiLink final : public Link {
 public:
  MpiLink() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place_.size);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place_.local_rank);
    MPI_Comm_size(machine, &place_.local_size);
    MPI_Comm_free(&machine);
  }

  ~MpiLink() override {
    for (Sending& sending : sendings_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  MpiLink(const MpiLink&) = delete;
  MpiLink& operator=(const MpiLink&) = delete;

  Place place() const override { return place_; }

  void send(int to, Tag tag, std::shared_ptr<const std::string> bytes) override {
    if (bytes->size() > INT_MAX) throw std::length_error("a message between ranks is over 2 GiB");
    is_sending();
    Sending& sending = sendings_.emplace_back(Sending{std::move(bytes), MPI_REQUEST_NULL});
    MPI_Isend(sending.bytes->data(), static_cast<int>(sending.bytes->size()), MPI_BYTE, to,
              static_cast<int>(tag), MPI_COMM_WORLD, &sending.request);
  }

  bool is_sending() override {
    for (Sending& sending : sendings_) {
      int sent = 0;
      MPI_Test(&sending.request, &sent, MPI_STATUS_IGNORE);
    }
    std::erase_if(sendings_, [](const Sending& one) { return one.request == MPI_REQUEST_NULL; });
    return !sendings_.empty();
  }

  std::optional<Message> poll() override {
    int found = 0;
    MPI_Message handle = MPI_MESSAGE_NULL;
    MPI_Status status;
    // A probe looks before it lets MPI take in what has come, so one alone can miss a message.
    for (int look = 0; look < 2 && found == 0; ++look)
      MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &handle, &status);
    if (found == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Message message{status.MPI_SOURCE, static_cast<Tag>(status.MPI_TAG), std::string(size, '\0')};
    MPI_Mrecv(message.bytes.data(), size, MPI_BYTE, &handle, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  struct Sending {
    std::shared_ptr<const std::string> bytes;
    MPI_Request request;
  };

  Place place_;
  std::vector<Sending> sendings_;
};

}  // namespace
}  // namespace kilochain::ranks

kilochain::ranks::Link* kilochain_open_link() { return new kilochain::ranks::MpiLink(); }
