// One launch that serves many fits: each block of threads looks up what it is to do.
#pragma once

#include "kernels/grid.hpp"

namespace kilochain::kernels {

/// Places are in bytes from the start of Batch::table, unless they say otherwise.
struct BatchBlock {
  long work;     ///< the place of its arguments
  long context;  ///< that of a stage's Chains, or of a download in Batch::output
  int kind;      ///< a sum of DensitySteps, or else the index of a stage or a chore
  int count;     ///< threads with work to do, over all the blocks of this step
  int block;     ///< among those
  int tile;
};

struct DensityStep {
  enum : unsigned char { prepare = 1, rows = 2, finish = 4, memberships = 8 };
};

/// What one thread of a Batch sees.
struct BatchThread {
  const char* table;
  char* output;
  BatchBlock task;
  GridThread place;  ///< as if its step had a launch to itself

  template <class T>
  KILOCHAIN_FN const T& at(long offset) const {
    return *reinterpret_cast<const T*>(table + offset);
  }
};

struct Batch {
  const char* table;
  char* output;
  const BatchBlock* blocks;
  int block_count;

  KILOCHAIN_FN BatchThread thread(GridThread launched) const {
    const BatchBlock task = blocks[launched.block];
    return {table, output, task, {task.block, launched.thread, task.tile}};
  }
};

}  // namespace kilochain::kernels
