// The other ranks' side of sharing.hpp.
#include <map>

#include "host/backend/buffer.hpp"
#include "host/ranks/evaluation.hpp"
#include "host/ranks/sharing.hpp"
#include "host/threads.hpp"

namespace kilochain::ranks {
namespace {

/// A device with copies of the buffers that rank 0's density reads.
class Mirror {
 public:
  explicit Mirror(std::unique_ptr<Device> device) : device_(std::move(device)) {}

  void store(const MemoryPiece& piece) {
    Buffer<char>& copy = copies_[piece.buffer];
    if (piece.offset == 0) copy = Buffer<char>(*device_, piece.buffer_bytes);
    device_->upload(copy.data() + piece.offset, piece.bytes.data(), piece.bytes.size());
  }

  void release(const std::vector<Address>& buffers) {
    for (const Address buffer : buffers) copies_.erase(buffer);
  }

  std::vector<double> evaluate(Evaluation wanted) {
    kernels::DensityCall& call = wanted.call;
    kernels::Chains chains{};
    chains.count = static_cast<int>(wanted.fit_of_block.size()) * kernels::block_chains;
    chains.dimension = call.dimension;
    const auto to_copy = [&](auto& pointer) { point_to_copy(pointer); };
    for (kernels::RowSet& rows : wanted.fits) for_each_input(rows, call.single, to_copy);
    to_copy(call.group_sizes);
    const Buffer<kernels::RowSet> fits(*device_, wanted.fits);
    const Buffer<int> fit_of_block(*device_, wanted.fit_of_block);
    MatrixBuffer point(*device_, kernels::PointRows{call.dimension}.size(), chains.count);
    const MatrixBuffer slots(*device_, wanted.slots, chains.count);
    const MatrixBuffer partials(*device_, long{call.tiles} * call.sums, chains.count);
    point.upload(0, Eigen::MatrixXd::Map(wanted.point.data(), chains.count, point.rows()));
    call.fits = fits.data();
    call.fit_of_block = fit_of_block.data();
    call.point = point.view();
    call.slots = slots.view();
    call.partials = partials.view();

    const long tiles = wanted.end_tile - wanted.first_tile;
    const kernels::Stage stage = kernels::Evaluate{call, tiles == call.tiles};
    device_->run(chains, {&stage, 1}, wanted.rows_each);
    if (tiles < call.tiles)
      device_->sum_tiles(call, chains.count, wanted.first_tile, wanted.end_tile);
    const Eigen::MatrixXd answer =
        tiles == call.tiles
            ? point.download(0, point.rows())
            : partials.download(long{wanted.first_tile} * call.sums, tiles * call.sums);
    return {answer.data(), answer.data() + answer.size()};
  }

 private:
  template <class T>
  void point_to_copy(const T*& pointer) const {
    const auto& [start, copy] = *find_holder(copies_, pointer);
    pointer = reinterpret_cast<const T*>(copy.data() + (address_of(pointer) - start));
  }

  std::unique_ptr<Device> device_;
  std::map<Address, Buffer<char>> copies_;
};

template <class Content>
Content content_of(const Message& message) {
  Content content;
  checkpoint::decode(message.bytes, content);
  return content;
}

}  // namespace

void serve_evaluations(Ranks& ranks, const Workbench& own) {
  std::unique_ptr<Mirror> mirror;
  int threads = 0;
  for (;;) {
    const Message message = ranks.wait();
    if (message.tag == Tag::device) {
      const auto order = content_of<DeviceOrder>(message);
      threads = ranks.threads(order.threads);
      mirror.reset();
      mirror = std::make_unique<Mirror>(own.open({order.source, order.machine_code, order.gpu}));
    } else if (!mirror) {
      throw std::logic_error("rank 0 sent work before the density");
    } else if (message.tag == Tag::memory) {
      mirror->store(content_of<MemoryPiece>(message));
    } else if (message.tag == Tag::release) {
      mirror->release(content_of<std::vector<Address>>(message));
    } else {
      const auto evaluate = [&] { return mirror->evaluate(content_of<Evaluation>(message)); };
      ranks.send(0, Tag::evaluated, checkpoint::encode(with_threads(threads, evaluate)));
      ranks.flush();
    }
  }
}

}  // namespace kilochain::ranks
