// Everything that a device can be asked to run on a population of chains.
#pragma once

#include <variant>

#include "kernels/climb.hpp"
#include "kernels/density.hpp"
#include "kernels/differences.hpp"
#include "kernels/folding.hpp"
#include "kernels/hmc.hpp"
#include "kernels/jump.hpp"
#include "kernels/nudge.hpp"
#include "kernels/nuts.hpp"
#include "kernels/rejection.hpp"
#include "kernels/walk.hpp"

namespace kilochain::kernels {

/// Calls the density; the one stage that is not compiled ahead of time.
struct Evaluate {
  DensityCall call;
  bool rows = true;  ///< false stops after `prepare`, with the prior alone
};

using Stage =
    std::variant<Evaluate, Copy, TemperedGradient, StartTrajectory, Leapfrog, EndTrajectory,
                 PlantTree, Branch, AddLeaf, TallyTree, ProposeWalk, AcceptWalk, Probe,
                 Differentiate, ProposeJump, ProposeReflection, AcceptJump, Rebase, ProposeNudge,
                 AcceptNudge, Unfold, Fold, Climb, ProposeDraw, AcceptDraw>;

/// The arguments of the population steps, which look across chains.
struct Resampling {
  Chains chains;
  int island_size;
  /// [island][3]: the rise in temperature, the largest finite log likelihood, a uniform in [0, 1).
  const double* islands;
  unsigned long long* cumulative;  ///< scratch, one per chain
};

struct Pooling {
  enum class Of : unsigned char { values, log_magnitudes };
  Matrix matrix;
  int rows;
  int blocks;
  Of of;
  double* sums;  ///< [row][block]
};

}  // namespace kilochain::kernels
