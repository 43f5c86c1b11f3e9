// What a Batch does for a fit besides its stages and its density.
#pragma once

#include <variant>

#include "kernels/batch.hpp"
#include "kernels/stages.hpp"

namespace kilochain::kernels {

/// Each thread of a block moves this many bytes, a block's width apart.
inline constexpr int bytes_per_thread = 32;

struct Clear {
  char* to;
  long bytes;
};

/// The bytes follow it in the table.
struct Upload {
  char* to;
  long bytes;
};

struct Download {
  const char* from;
  long bytes;
};

struct WeighParticles {
  Resampling step;
};

/// One thread's work, since a packed fit has few particles.
struct AccumulateWeights {
  Resampling step;
};

struct CopyAncestors {
  Resampling step;
};

/// BatchBlock::kind counts on through these from the last Stage.
using Chore = std::variant<Clear, Upload, Download, WeighParticles, AccumulateWeights,
                           CopyAncestors, Pooling>;

inline constexpr int first_chore = std::variant_size_v<Stage>;

}  // namespace kilochain::kernels
