// Rank 0's side of sharing.hpp.
#include <Eigen/Core>
#include <algorithm>
#include <map>
#include <tuple>

#include "host/ranks/evaluation.hpp"
#include "host/ranks/sharing.hpp"
#include "host/stopwatch.hpp"

namespace kilochain::ranks {
namespace {

using kernels::block_chains;
using kernels::Chains;
using kernels::DensityCall;
using kernels::Evaluate;
using kernels::PointRows;
using kernels::Stage;

constexpr std::size_t piece_bytes = std::size_t{64} << 20U;
/// What sharing an evaluation costs, with room to spare: a round trip, and each number of a point.
constexpr double round_trip_seconds = 2e-4;
constexpr double seconds_per_number = 2e-8;
/// Less than this many rows times chains is never worth timing.
constexpr double least_timed_work = 2e4;
/// A first evaluation also pays for loading its code, which matters only below this.
constexpr double surely_slow_seconds = 0.05;

/// Rank r takes from `edge(r)` to `edge(r + 1)`. Rank 0's part is never empty.
struct Division {
  int items;
  int ranks;

  int edge(int rank) const { return (items * rank + ranks - 1) / ranks; }
  /// The largest part's share.
  double load() const { return static_cast<double>(edge(1)) / items; }
};

class SharedDevice final : public Device {
 public:
  SharedDevice(Ranks& ranks, std::unique_ptr<Device> own, DeviceOrder order)
      : ranks_(ranks), own_(std::move(own)), order_(std::move(order)) {}

  std::string_view name() const override { return own_->name(); }
  Geometry geometry() const override {
    Geometry geometry = own_->geometry();
    geometry.shared = false;
    return geometry;
  }
  std::optional<std::size_t> spare_memory() const override { return own_->spare_memory(); }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    std::shared_ptr<void> memory = own_->allocate(bytes);
    buffers_[address_of(memory.get())] = {static_cast<const char*>(memory.get()), bytes};
    return {memory.get(), [this, memory](void* address) {
              const auto buffer = buffers_.extract(address_of(address));
              if (buffer.mapped().was_sent) released_.push_back(buffer.key());
            }};
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    holder_of(to).is_current = false;
    own_->upload(to, from, bytes);
  }

  void zero(void* memory, std::size_t bytes) override { own_->zero(memory, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override {
    own_->download(to, from, bytes);
  }
  void resample(const kernels::Resampling& step) override { own_->resample(step); }
  void pool(const kernels::Pooling& step) override { own_->pool(step); }
  void sum_memberships(const kernels::MembershipCall& call, int rows) override {
    own_->sum_memberships(call, rows);
  }

  void run(const Chains& chains, std::span<const Stage> stages, int rows_each) override {
    std::size_t done = 0;
    for (std::size_t i = 0; i < stages.size(); ++i) {
      const auto* evaluate = std::get_if<Evaluate>(&stages[i]);
      if (evaluate == nullptr || !evaluate->rows ||
          static_cast<double>(rows_each) * chains.count < least_timed_work) {
        continue;
      }
      const DensityCall& call = evaluate->call;
      Timing& timing = timings_[{chains.count, rows_each, call.single, call.gradients}];
      if (!timing.pays) continue;
      own_->run(chains, stages.subspan(done, i - done), rows_each);
      evaluate_and_learn(chains, stages[i], rows_each, timing);
      done = i + 1;
    }
    own_->run(chains, stages.subspan(done), rows_each);
  }

 private:
  struct Held {
    const char* start = nullptr;
    std::size_t bytes = 0;
    bool was_sent = false;
    bool is_current = false;  ///< on the other ranks
  };

  /// What the clock has shown of one size of evaluation. No result depends on it.
  struct Timing {
    std::optional<double> alone{};
    bool pays = true;     ///< to share, as far as is known
    int trials_left = 8;  ///< in which sharing must once be the quicker
  };

  Held& holder_of(const void* pointer) { return find_holder(buffers_, pointer)->second; }

  template <class T>
  std::vector<T> fetch(const T* from, std::size_t count) {
    std::vector<T> values(count);
    own_->download(values.data(), from, count * sizeof(T));
    return values;
  }

  void evaluate_and_learn(const Chains& chains, const Stage& stage, int rows_each, Timing& timing) {
    const DensityCall& call = std::get<Evaluate>(stage).call;
    const auto alone = [&] { own_->run(chains, {&stage, 1}, rows_each); };
    const auto shared = [&] { share(chains, stage, rows_each); };
    const auto seconds_of = [&](const auto& evaluation) {
      fetch(call.point.data, 1);  // waits for a GPU
      const Stopwatch evaluating;
      evaluation();
      fetch(call.point.data, 1);
      return evaluating.seconds();
    };
    if (!timing.alone) {
      const double cost =
          round_trip_seconds + seconds_per_number * chains.count * PointRows{call.dimension}.size();
      double seconds = seconds_of(alone);
      if (seconds > cost && seconds < cost + surely_slow_seconds)
        seconds = std::min(seconds, seconds_of(alone));
      timing = {.alone = seconds, .pays = seconds > cost};
    } else if (timing.trials_left == 0) {
      shared();
    } else if (seconds_of(shared) < *timing.alone) {
      timing.trials_left = 0;
    } else {
      timing.pays = --timing.trials_left > 0;
    }
  }

  void mirror(const void* pointer) {
    Held& buffer = holder_of(pointer);
    if (std::exchange(buffer.is_current, true)) return;
    buffer.was_sent = true;
    for (std::size_t offset = 0; offset < buffer.bytes; offset += piece_bytes) {
      MemoryPiece piece{address_of(buffer.start), buffer.bytes, offset,
                        std::string(std::min(piece_bytes, buffer.bytes - offset), '\0')};
      own_->download(piece.bytes.data(), buffer.start + offset, piece.bytes.size());
      ranks_.send_to_all(Tag::memory, checkpoint::encode(piece));
      ranks_.flush();
    }
  }

  /// Of all the chains and tiles, but without its point. Sends all else that it needs.
  Evaluation prepare_ranks(const DensityCall& call, int chains, int rows_each) {
    if (order_) ranks_.send_to_all(Tag::device, checkpoint::encode(*std::exchange(order_, {})));
    if (!released_.empty())
      ranks_.send_to_all(Tag::release, checkpoint::encode(std::exchange(released_, {})));
    Evaluation whole{call, {}, fetch(call.fit_of_block, chains / block_chains), {}};
    whole.fits = fetch(call.fits, std::ranges::max(whole.fit_of_block) + 1);
    whole.slots =
        static_cast<long>(holder_of(call.slots.data).bytes / sizeof(double)) / call.slots.stride;
    whole.rows_each = rows_each;
    whole.end_tile = call.tiles;
    mirror(call.group_sizes);
    for (const kernels::RowSet& rows : whole.fits)
      for_each_input(rows, call.single, [&](const void* input) { mirror(input); });
    return whole;
  }

  void share(const Chains& chains, const Stage& stage, int rows_each) {
    const DensityCall& call = std::get<Evaluate>(stage).call;
    const Evaluation whole = prepare_ranks(call, chains.count, rows_each);
    Eigen::MatrixXd point(call.point.stride, PointRows{call.dimension}.size());
    own_->download(point.data(), call.point.data, point.size() * sizeof(double));
    const Division blocks{chains.count / block_chains, ranks_.place().size};
    const Division tiles{call.tiles, ranks_.place().size};
    // Sharing chains sends far less, so it has the benefit of a tenth.
    if (tiles.load() < 0.9 * blocks.load()) {
      share_tiles(chains, whole, point, tiles);
    } else {
      share_chains(chains, whole, point, blocks);
    }
  }

  void share_chains(Chains chains, const Evaluation& whole, Eigen::MatrixXd& point,
                    Division blocks) {
    const auto chains_of = [&](int rank) {
      return point.middleRows(long{blocks.edge(rank)} * block_chains,
                              long{blocks.edge(rank + 1) - blocks.edge(rank)} * block_chains);
    };
    const int asked = ask(blocks, [&](int rank) {
      Evaluation part = whole;
      part.fit_of_block.assign(whole.fit_of_block.begin() + blocks.edge(rank),
                               whole.fit_of_block.begin() + blocks.edge(rank + 1));
      const auto numbers = chains_of(rank).reshaped();
      part.point.assign(numbers.begin(), numbers.end());
      return part;
    });
    chains.count = blocks.edge(1) * block_chains;
    const Stage stage = Evaluate{whole.call};
    own_->run(chains, {&stage, 1}, whole.rows_each);
    own_->download(point.data(), whole.call.point.data, point.size() * sizeof(double));
    collect(asked, [&](int rank, const std::vector<double>& answer) {
      auto theirs = chains_of(rank);
      theirs = Eigen::MatrixXd::Map(answer.data(), theirs.rows(), theirs.cols());
    });
    own_->upload(whole.call.point.data, point.data(), point.size() * sizeof(double));
  }

  void share_tiles(const Chains& chains, Evaluation part, const Eigen::MatrixXd& point,
                   Division tiles) {
    const DensityCall call = part.call;
    const auto numbers = point.topRows(chains.count).reshaped();
    part.point.assign(numbers.begin(), numbers.end());
    const int asked = ask(tiles, [&](int rank) -> const Evaluation& {
      part.first_tile = tiles.edge(rank);
      part.end_tile = tiles.edge(rank + 1);
      return part;
    });
    const Stage prepare = Evaluate{call, false};
    own_->run(chains, {&prepare, 1}, 0);
    own_->sum_tiles(call, chains.count, 0, tiles.edge(1));
    collect(asked, [&](int rank, const std::vector<double>& answer) {
      const long rows = std::ssize(answer) / chains.count;
      Eigen::MatrixXd padded = Eigen::MatrixXd::Zero(call.partials.stride, rows);
      padded.topRows(chains.count) = Eigen::MatrixXd::Map(answer.data(), chains.count, rows);
      own_->upload(call.partials.from(long{tiles.edge(rank)} * call.sums).data, padded.data(),
                   padded.size() * sizeof(double));
    });
    own_->add_tiles(call, chains.count);
  }

  /// Returns how many ranks have a part.
  template <class PartOf>
  int ask(Division division, const PartOf& part_of) {
    int asked = 0;
    for (int rank = 1; rank < division.ranks; ++rank) {
      if (division.edge(rank) == division.edge(rank + 1)) continue;
      ranks_.send(rank, Tag::evaluation, checkpoint::encode(part_of(rank)));
      ++asked;
    }
    ranks_.flush();
    return asked;
  }

  template <class Take>
  void collect(int asked, const Take& take) {
    for (std::vector<double> answer; asked > 0; --asked) {
      const Message message = ranks_.wait();
      checkpoint::decode(message.bytes, answer);
      take(message.from, answer);
    }
  }

  Ranks& ranks_;
  std::unique_ptr<Device> own_;
  std::optional<DeviceOrder> order_;  ///< until the others first have work
  std::map<Address, Held> buffers_;
  std::vector<Address> released_;
  std::map<std::tuple<int, int, bool, bool>, Timing> timings_;
};

}  // namespace

std::unique_ptr<Device> open_shared(Ranks& ranks, const DeviceRequest& request, int threads,
                                    const Workbench& own) {
  return std::make_unique<SharedDevice>(
      ranks, own.open(request),
      DeviceOrder{request.source, request.machine_code, request.gpu, threads});
}

}  // namespace kilochain::ranks
