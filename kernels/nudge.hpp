// Random-walk moves of one component of a mixture, on every scale at once.
//
// A component that the data hardly need roams among the others, through more arrangements than a
// proposal can list. HMC cannot take it past a neighbour, because that leaves the folded region.
// A nudge can: it is symmetric in the model's own coordinates, and is folded back afterwards.
// A nudge is ProposeNudge, an evaluation without gradients, and AcceptNudge.
#pragma once

#include "kernels/chains.hpp"

namespace kilochain::kernels {

/// One set of exchangeable components.
struct Members {
  const int* coordinates;  ///< [member][slot]
  const double* spreads;   ///< of each slot over all members, then of the negated coordinate
  const int* after_swap;   ///< [labelling][m]: the labelling once members m and m + 1 have swapped
  int count;
  int slots;
  int key;      ///< the slot by which members are ordered
  int negated;  ///< a coordinate that changes sign in a swap, or -1

  KILOCHAIN_FN int row(int member, int slot) const {
    return PointRows::position + coordinates[member * slots + slot];
  }
};

struct ProposeNudge {
  Members members;
  unsigned step;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    Copy{chains.current, chains.trial, chain.rows.prior_gradient()}.run<Real>(chains, index);
    Random<Real> random(chains.key, index, step);
    const auto u = random.uniforms();
    const Real chosen = ceil(u[0] * Real(members.count)) - Real(1);
    chain.notes.set(Note::log_uniform, convert<Real>(log(u.value[1])));
    random.fill_normal(chain.work, members.slots + (members.negated >= 0 ? 1 : 0));
    const auto next_move = [&](int slot) {
      // The cube of a uniform number makes half of the steps shorter than an eighth of the longest.
      const Real reach = random.uniforms()[0];
      return chain.work[slot] * Real(1.5 * members.spreads[slot]) * reach * square(reach);
    };
    if (members.negated >= 0)
      chain.trial.add(PointRows::position + members.negated, next_move(members.slots));
    for (int slot = 0; slot < members.slots; ++slot) {
      const Real move = next_move(slot);
      for (int member = 0; member < members.count; ++member) {
        chain.trial.add(members.row(member, slot), select(chosen == Real(member), move, Real(0)));
      }
    }
    // Only one member is out of place, so a pass each way restores the order.
    for (int member = 0; member + 1 < members.count; ++member) order(chain.trial, member);
    for (int member = members.count - 3; member >= 0; --member) order(chain.trial, member);
  }

  /// Swaps a member with the next in the lanes where they are out of order.
  template <class Real>
  KILOCHAIN_FN void order(Vector<Real> point, int member) const {
    const auto swap =
        point[members.row(member + 1, members.key)] < point[members.row(member, members.key)];
    if (!any(swap)) return;
    for (int slot = 0; slot < members.slots; ++slot) {
      const Real first = point[members.row(member, slot)];
      const Real second = point[members.row(member + 1, slot)];
      point.set(members.row(member, slot), select(swap, second, first));
      point.set(members.row(member + 1, slot), select(swap, first, second));
    }
    if (const int row = PointRows::position + members.negated; members.negated >= 0) {
      point.set(row, select(swap, -point[row], point[row]));
    }
    const Real swapped = by_lane<Real>([&](int lane) {
      const auto labelling = static_cast<int>(point.in_lane(PointRows::labelling, lane));
      return members.after_swap[labelling * (members.count - 1) + member];
    });
    point.set(PointRows::labelling, select(swap, swapped, point[PointRows::labelling]));
  }
};

struct AcceptNudge {
  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Real log_ratio = chain.log_target(chain.trial) - chain.log_target(chain.current);
    chain.move_to_trial(chain.metropolis_test(log_ratio), false);
  }
};

}  // namespace kilochain::kernels
