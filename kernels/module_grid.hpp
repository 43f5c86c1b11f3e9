// The entry points of a density compiled for the GPU. Generated code includes this last, having
// defined the struct `Generated`. A host compiler makes of each kernel a function that runs one
// thread, so that the same code can be tested without a GPU.
#pragma once

#include "kernels/batch.hpp"
#include "kernels/density.hpp"
#include "kernels/grid.hpp"

#if defined(__CUDACC__)
#define KILOCHAIN_KERNEL(name, Call)                               \
  extern "C" __global__ void __launch_bounds__(grid_block_threads) \
      name(Call call, int count, int first_tile)
#define KILOCHAIN_THREAD this_thread(first_tile)
#else
#define KILOCHAIN_KERNEL(name, Call)                                                       \
  extern "C" __attribute__((visibility("default"))) void name(const Call& call, int count, \
                                                              GridThread thread)
#define KILOCHAIN_THREAD thread
#endif

namespace kilochain::kernels {

template <class Row>
KILOCHAIN_FN void sum_rows(const DensityCall& call, int count, GridThread thread) {
  if (thread.index() < count && call.gradients) {
    Generated::rows<double, Row, true>(call, thread.index(), thread.tile);
  } else if (thread.index() < count) {
    Generated::rows<double, Row, false>(call, thread.index(), thread.tile);
  }
}

KILOCHAIN_FN void sum_memberships(const MembershipCall& call, int count, int row) {
  if (row < count && call.density.single) {
    Generated::memberships<double, float>(call, row);
  } else if (row < count) {
    Generated::memberships<double, double>(call, row);
  }
}

#if defined(KILOCHAIN_BATCHES)

KILOCHAIN_KERNEL(kilochain_batch, Batch) {
  if (KILOCHAIN_THREAD.index() >= count) return;
  const BatchThread own = call.thread(KILOCHAIN_THREAD);
  const BatchBlock task = own.task;
  const int index = own.place.index();
  if (index >= task.count) return;
  if (task.kind == DensityStep::memberships) {
    const MembershipCall memberships = own.at<MembershipCall>(task.work);
    sum_memberships(memberships, task.count, index);
    return;
  }
  const DensityCall density = own.at<DensityCall>(task.work);
  if ((task.kind & DensityStep::prepare) != 0) Generated::prepare<double>(density, index);
  if ((task.kind & DensityStep::rows) != 0 && density.single) {
    sum_rows<float>(density, task.count, own.place);
  } else if ((task.kind & DensityStep::rows) != 0) {
    sum_rows<double>(density, task.count, own.place);
  }
  if ((task.kind & DensityStep::finish) != 0) Generated::finish<double>(density, index);
}

#else

KILOCHAIN_KERNEL(kilochain_prepare, DensityCall) {
  if (const int chain = KILOCHAIN_THREAD.index(); chain < count) {
    Generated::prepare<double>(call, chain);
  }
}

KILOCHAIN_KERNEL(kilochain_rows32, DensityCall) { sum_rows<float>(call, count, KILOCHAIN_THREAD); }

KILOCHAIN_KERNEL(kilochain_rows64, DensityCall) { sum_rows<double>(call, count, KILOCHAIN_THREAD); }

KILOCHAIN_KERNEL(kilochain_finish, DensityCall) {
  if (const int chain = KILOCHAIN_THREAD.index(); chain < count) {
    Generated::finish<double>(call, chain);
  }
}

KILOCHAIN_KERNEL(kilochain_memberships, MembershipCall) {
  sum_memberships(call, count, KILOCHAIN_THREAD.index());
}

#endif

}  // namespace kilochain::kernels
