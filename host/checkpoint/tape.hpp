// Checkpoints a fit from outside, as a Device that wraps the real one.
//
// The host's side of a fit is a function of the seed and of what it downloads. So the tape keeps
// every download, and a checkpoint adds a copy of the memory that stages write to. To resume, the
// host's code runs again from the start: stages are skipped and downloads come from the tape, until
// the call at which the copy was made.
#pragma once

#include <map>

#include "host/backend/device.hpp"
#include "host/checkpoint/journal.hpp"

namespace kilochain::checkpoint {

/// How far a fit had come.
struct Position {
  std::uint64_t calls = 0;
  std::uint64_t trace = 0;  ///< a hash of the calls' kinds and sizes
};

/// The memory that stages write to, by the number of the call that allocated it.
struct SavedBlock {
  std::uint64_t call = 0;
  std::string bytes;
};
KILOCHAIN_FIELDS(SavedBlock, call, bytes)

struct Snapshot {
  Position position;
  std::vector<SavedBlock> blocks;
};
KILOCHAIN_FIELDS(Snapshot, position, blocks)

class Tape final : public Device {
 public:
  /// `downloads` holds those that led to `resumed`, if that has any calls.
  Tape(Device& device, Journal& downloads, Snapshot resumed);

  bool is_replaying() const { return now_.calls < resumed_.position.calls; }
  double replayed_share() const;
  /// Whether any stage has run since the last snapshot, or since the replay.
  bool has_news() const { return has_news_; }
  Snapshot snapshot();
  /// From now on it only passes calls on, and has no news.
  void stop();

  std::string_view name() const override { return device_.name(); }
  /// Not shared, since the calls must come in one order.
  Geometry geometry() const override;
  void* stream() const override { return device_.stream(); }
  std::optional<std::size_t> spare_memory() const override { return device_.spare_memory(); }
  std::shared_ptr<void> allocate(std::size_t bytes) override;
  void zero(void* memory, std::size_t bytes) override;
  void upload(void* to, const void* from, std::size_t bytes) override;
  void download(void* to, const void* from, std::size_t bytes) override;
  void run(const kernels::Chains& chains, std::span<const kernels::Stage> stages,
           int rows_each) override;
  void resample(const kernels::Resampling& step) override;
  void pool(const kernels::Pooling& step) override;
  /// Stops the tape: the rows' results are as quick to compute as to store.
  void sum_memberships(const kernels::MembershipCall& call, int rows) override;
  void compute_on_host(const std::function<void()>& step) override;

 private:
  enum class Call : std::uint8_t { allocate, zero, upload, download, stages, step };
  enum class Filler : std::uint8_t { unknown, host, stages };

  struct Block {
    std::uint64_t call;
    std::size_t bytes;
    Filler filler = Filler::unknown;
  };

  void note_filler(void* memory, Filler filler);
  /// Does work whose results stay in the device's memory, unless it is being replayed.
  void compute(Call call, std::size_t size, const std::function<void()>& work);
  void count(Call call, std::size_t size);
  void restore();

  Device& device_;
  Journal& downloads_;
  Snapshot resumed_;
  Position now_;
  std::map<void*, Block> blocks_;
  bool is_recording_ = true;
  bool has_news_ = false;
};

}  // namespace kilochain::checkpoint
