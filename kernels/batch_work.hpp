// One thread of a Batch of stages and chores: the part that is compiled ahead of time.
#pragma once

#include "kernels/chores.hpp"
#include "kernels/population.hpp"

namespace kilochain::kernels {

template <class Kind>
KILOCHAIN_FN void perform(Kind stage, const BatchThread& thread) {
  const auto chains = thread.at<Chains>(thread.task.context);
  stage.template run<double>(chains, thread.place.index());
}

/// It is in the other kind of batch.
KILOCHAIN_FN void perform(Evaluate /*stage*/, const BatchThread& /*thread*/) {}

/// Clears where `from` is null.
KILOCHAIN_FN void move_bytes(char* to, const char* from, long bytes, GridThread place) {
  long byte = static_cast<long>(place.block) * grid_block_threads * bytes_per_thread + place.thread;
  for (int i = 0; i < bytes_per_thread && byte < bytes; ++i, byte += grid_block_threads) {
    to[byte] = from != nullptr ? from[byte] : char{0};
  }
}

KILOCHAIN_FN void perform(Clear chore, const BatchThread& thread) {
  move_bytes(chore.to, nullptr, chore.bytes, thread.place);
}

KILOCHAIN_FN void perform(Upload chore, const BatchThread& thread) {
  move_bytes(chore.to, thread.table + thread.task.work + sizeof(Upload), chore.bytes, thread.place);
}

KILOCHAIN_FN void perform(Download chore, const BatchThread& thread) {
  move_bytes(thread.output + thread.task.context, chore.from, chore.bytes, thread.place);
}

KILOCHAIN_FN void perform(WeighParticles chore, const BatchThread& thread) {
  chore.step.cumulative[thread.place.index()] = IntegerWeight{chore.step}(thread.place.index());
}

KILOCHAIN_FN void perform(AccumulateWeights chore, const BatchThread& /*thread*/) {
  unsigned long long total = 0;
  for (int chain = 0; chain < chore.step.chains.count; ++chain) {
    total += chore.step.cumulative[chain];
    chore.step.cumulative[chain] = total;
  }
}

KILOCHAIN_FN void perform(CopyAncestors chore, const BatchThread& thread) {
  CopyAncestor{chore.step}(thread.place.index());
}

KILOCHAIN_FN void perform(Pooling step, const BatchThread& thread) {
  step.sums[thread.place.index()] = BlockSum{step}(thread.place.index());
}

/// The variant serves only as a list of types. All threads of a block take the same branch.
template <class... Kinds>
KILOCHAIN_FN void perform_one_of(const std::variant<Kinds...>* /*list*/, int index,
                                 const BatchThread& thread) {
  ((index-- == 0 ? perform(thread.at<Kinds>(thread.task.work), thread) : void()), ...);
}

KILOCHAIN_FN void perform(const BatchThread& thread) {
  if (thread.place.index() >= thread.task.count) return;
  if (thread.task.kind < first_chore) {
    perform_one_of(static_cast<const Stage*>(nullptr), thread.task.kind, thread);
  } else {
    perform_one_of(static_cast<const Chore*>(nullptr), thread.task.kind - first_chore, thread);
  }
}

}  // namespace kilochain::kernels
