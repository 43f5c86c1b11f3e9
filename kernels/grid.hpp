// The GPU's launch geometry: one thread to a chain along x, one row tile to a block along y.
#pragma once

#include "kernels/portable.hpp"

namespace kilochain::kernels {

/// Small blocks spread a few thousand chains over many multiprocessors.
inline constexpr int grid_block_threads = 64;

struct GridShape {
  int blocks;
  int tiles;
};

KILOCHAIN_FN GridShape grid_for(int count, int tiles = 1) {
  return {(count + grid_block_threads - 1) / grid_block_threads, tiles};
}

struct GridThread {
  int block;
  int thread;
  int tile;

  /// The chain, or the row. In the last block it may be past the end.
  KILOCHAIN_FN int index() const { return block * grid_block_threads + thread; }
};

#if defined(__CUDACC__)
__device__ __forceinline__ GridThread this_thread(int first_tile = 0) {
  return {static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x),
          first_tile + static_cast<int>(blockIdx.y)};
}
#endif

}  // namespace kilochain::kernels
