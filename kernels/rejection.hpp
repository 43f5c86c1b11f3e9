// One try of rejection sampling in each chain: ProposeDraw, then Evaluate without rows, of a
// density whose log prior is log(target / proposal), then AcceptDraw.
#pragma once

#include "kernels/chains.hpp"
#include "kernels/draws.hpp"

namespace kilochain::kernels {

/// One step's random numbers with 52 bits each. Here they are the result, not a move towards it,
/// so Random's float32 grid would show.
template <class Real>
class FineRandom {
 public:
  KILOCHAIN_FN FineRandom(Key key, int chain, unsigned step)
      : key_(key), chain_(static_cast<unsigned>(chain)), step_(step) {}

  KILOCHAIN_FN Real uniform() {
    if (used_ % 2 == 0) refill();
    return load<Real>(values_[used_++ % 2]);
  }

  KILOCHAIN_SHARED_FN Real normal() {
    const Real radius = sqrt(Real(-2) * log(uniform()));
    return radius * sin(Real(pi) * (uniform() - Real(0.5)));
  }

 private:
  static KILOCHAIN_FN double from_bits(unsigned high, unsigned low) {
    return static_cast<int>(high >> 6U) * 0x1p-26 + (static_cast<int>(low >> 6U) + 0.5) * 0x1p-52;
  }

  KILOCHAIN_SHARED_FN void refill() {
    const Words counter{{chain_, step_, used_, 0}};
    const Key key = key_;
    for (int lane = 0; lane < lanes<Real>; ++lane) {
      const Words bits = philox(
          {{counter.word[0] + static_cast<unsigned>(lane), counter.word[1], counter.word[2], 0}},
          key);
      values_[0][lane] = from_bits(bits.word[0], bits.word[1]);
      values_[1][lane] = from_bits(bits.word[2], bits.word[3]);
    }
  }

  Key key_;
  unsigned chain_;
  unsigned step_;
  unsigned used_ = 0;
  double values_[2][lanes<Real>];
};

/// A component of the proposal, which owns the uniforms from `from` up.
struct ProposalPart {
  double from;
  double arguments[3];
  double least;  ///< a draw is held between these, where float64 can still weigh it
  double most;
  Law law;
};

/// The rows of Chains::tallies in rejection sampling.
struct DrawTally {
  enum : unsigned char {
    accepted,
    sum,      ///< of the accepted draws' distances from the centre
    squares,  ///< of the same
    held,     ///< accepted draws that were held at an end
    broken,   ///< tries whose ratio is over the bound, or not a number
    size
  };
};

struct ProposeDraw {
  const ProposalPart* parts;
  int part_count;
  unsigned step;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    FineRandom<Real> random(chains.key, index, step);
    const Vector<Real> notes = chains.notes.of<Real>(index);
    notes.set(Note::log_uniform, log(random.uniform()));
    const Real choice = part_count > 1 ? random.uniform() : Real(0);
    Real drawn(0);
    Real held(0);
    for (int k = 0; k < part_count; ++k) {
      const ProposalPart& part = parts[k];
      const Real end(k + 1 < part_count ? parts[k + 1].from : 1);
      const auto chosen = Real(part.from) <= choice && choice < end;
      if (!any(chosen)) continue;
      const double* a = part.arguments;
      const Real x = draw(part.law, Real(a[0]), Real(a[1]), Real(a[2]), random);
      drawn = select(chosen, x, drawn);
      held = select(chosen, minimum(maximum(x, Real(part.least)), Real(part.most)), held);
    }
    chains.trial.of<Real>(index).set(PointRows::position, held);
    notes.set(Note::outside, Real(1) - equal(drawn, held));
  }
};

struct AcceptDraw {
  Matrix kept;  ///< each chain's accepted draws, in order; null to keep none
  double log_bound;
  double centre;
  int trying;  ///< the chains from this on make no try

  /// What rounding may add to a log ratio.
  static constexpr double slack = 1e-5;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Vector<Real> trial = chains.trial.of<Real>(index);
    const Vector<Real> notes = chains.notes.of<Real>(index);
    const Vector<Real> tallies = chains.tallies.of<Real>(index);
    if (kept.data != nullptr) keep(trial, tallies, index);
    const auto tries = by_lane<Real>([&](int lane) { return index + lane; }) < Real(trying);
    const Real log_chance = trial[PointRows::log_prior] - Real(log_bound);
    const Real accepted = indicator<Real>(tries && notes[Note::log_uniform] < log_chance);
    const Real distance = accepted * (trial[PointRows::position] - Real(centre));
    tallies.add(DrawTally::accepted, accepted);
    tallies.add(DrawTally::sum, distance);
    tallies.add(DrawTally::squares, distance * distance);
    tallies.add(DrawTally::held, accepted * notes[Note::outside]);
    tallies.add(DrawTally::broken, indicator<Real>(tries && !(log_chance < Real(slack))));
  }

  /// Writes to each chain's next free place, which stays free unless the draw is accepted.
  template <class Real>
  KILOCHAIN_FN void keep(Vector<Real> trial, Vector<Real> tallies, int index) const {
    for (int lane = 0; lane < lanes<Real>; ++lane) {
      const auto place = static_cast<long>(tallies.in_lane(DrawTally::accepted, lane));
      kept.from(place).data[index + lane] = trial.in_lane(PointRows::position, lane);
    }
  }
};

}  // namespace kilochain::kernels
