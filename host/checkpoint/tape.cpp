#include "host/checkpoint/tape.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <utility>

namespace kilochain::checkpoint {
namespace {

[[noreturn]] void refuse_replay() {
  throw std::runtime_error(
      "the checkpoint does not lead to where it was taken: it is damaged, or another build of "
      "kilochain wrote it. To start afresh, pass --overwrite in place of --resume");
}

}  // namespace

Tape::Tape(Device& device, Journal& downloads, Snapshot resumed)
    : device_(device), downloads_(downloads), resumed_(std::move(resumed)) {}

double Tape::replayed_share() const {
  return static_cast<double>(now_.calls) / static_cast<double>(resumed_.position.calls);
}

Snapshot Tape::snapshot() {
  Snapshot snapshot{now_, {}};
  for (const auto& [memory, block] : blocks_) {
    if (block.filler == Filler::host) continue;
    snapshot.blocks.push_back({block.call, std::string(block.bytes, '\0')});
    device_.download(snapshot.blocks.back().bytes.data(), memory, block.bytes);
  }
  has_news_ = false;
  return snapshot;
}

void Tape::restore() {
  if (now_.trace != resumed_.position.trace) refuse_replay();
  for (const auto& [memory, block] : blocks_) {
    const auto saved = std::ranges::find(resumed_.blocks, block.call, &SavedBlock::call);
    if (saved != resumed_.blocks.end()) device_.upload(memory, saved->bytes.data(), block.bytes);
  }
  resumed_.blocks.clear();
}

void Tape::stop() {
  if (is_replaying()) refuse_replay();
  is_recording_ = has_news_ = false;
}

void Tape::count(Call call, std::size_t size) {
  if (!is_recording_) return;
  const std::array<std::uint64_t, 3> link{now_.trace, static_cast<std::uint64_t>(call), size};
  now_ = {now_.calls + 1, XXH3_64bits(link.data(), sizeof link)};
  if (now_.calls == resumed_.position.calls) restore();
}

void Tape::compute(Call call, std::size_t size, const std::function<void()>& work) {
  if (!is_replaying()) {
    work();
    has_news_ = is_recording_;
  }
  count(call, size);
}

void Tape::note_filler(void* memory, Filler filler) {
  const auto found = blocks_.find(memory);
  if (found != blocks_.end() && found->second.filler == Filler::unknown)
    found->second.filler = filler;
}

Geometry Tape::geometry() const {
  Geometry geometry = device_.geometry();
  geometry.shared = false;
  return geometry;
}

std::shared_ptr<void> Tape::allocate(std::size_t bytes) {
  std::shared_ptr<void> memory = device_.allocate(bytes);
  blocks_.insert({memory.get(), {now_.calls, bytes}});
  std::shared_ptr<void> watched(memory.get(),
                                [this, memory](void* address) { blocks_.erase(address); });
  count(Call::allocate, bytes);
  return watched;
}

void Tape::zero(void* memory, std::size_t bytes) {
  note_filler(memory, Filler::stages);
  if (!is_replaying()) device_.zero(memory, bytes);
  count(Call::zero, bytes);
}

void Tape::upload(void* to, const void* from, std::size_t bytes) {
  note_filler(to, Filler::host);
  device_.upload(to, from, bytes);
  count(Call::upload, bytes);
}

void Tape::download(void* to, const void* from, std::size_t bytes) {
  if (is_replaying()) {
    const std::optional<std::string> record = downloads_.next();
    if (!record || record->size() != bytes) refuse_replay();
    record->copy(static_cast<char*>(to), bytes);
  } else {
    device_.download(to, from, bytes);
    if (is_recording_) downloads_.append({static_cast<const char*>(to), bytes});
  }
  count(Call::download, bytes);
}

void Tape::run(const kernels::Chains& chains, std::span<const kernels::Stage> stages,
               int rows_each) {
  compute(Call::stages, stages.size(), [&] { device_.run(chains, stages, rows_each); });
}

void Tape::resample(const kernels::Resampling& step) {
  compute(Call::step, step.island_size, [&] { device_.resample(step); });
}

void Tape::pool(const kernels::Pooling& step) {
  compute(Call::step, step.rows, [&] { device_.pool(step); });
}

void Tape::sum_memberships(const kernels::MembershipCall& call, int rows) {
  stop();
  device_.sum_memberships(call, rows);
}

void Tape::compute_on_host(const std::function<void()>& step) {
  compute(Call::step, 0, [&] {
    const bool was_recording = std::exchange(is_recording_, false);
    step();
    is_recording_ = was_recording;
  });
}

}  // namespace kilochain::checkpoint
