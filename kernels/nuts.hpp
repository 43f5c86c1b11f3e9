// The No-U-Turn sampler (Hoffman and Gelman 2014) with multinomial choice of the draw (Betancourt
// 2017), built leaf by leaf from checkpoints (Phan et al. 2019). All chains double their trees
// together; one that has stopped stands still until the rest have.
//
// A leaf weighs exp(-energy) r(m | x), with the metric's share as in hmc.hpp, and nothing outside
// the folded region. The end that grows is the chain's trial. Momenta at both ends point outwards,
// so growing the other way is a swap of the ends.
//
// A transition is PlantTree, then for each depth: Branch, and an evaluation before each AddLeaf.
#pragma once

#include "kernels/hmc.hpp"

namespace kilochain::kernels {

/// The rows of the trees' state. A branch is the half that one doubling adds.
struct TreeRows {
  static constexpr int most_depth = 10;
  static constexpr int growing = 0;  ///< 1 until the tree turns or diverges
  static constexpr int log_weight = 1;
  static constexpr int branch_log_weight = 2;
  static constexpr int leaves = 3;
  static constexpr int acceptance = 4;  ///< summed over the leaves
  static constexpr int far_end = 5;     ///< laid out by PointRows

  PointRows point;

  /// The branch's draw, laid out by PointRows.
  KILOCHAIN_FN int candidate() const { return far_end + point.size(); }
  KILOCHAIN_FN int far_momentum() const { return candidate() + point.size(); }
  /// Sums of momenta, directed towards the growing end.
  KILOCHAIN_FN int tree_sum() const { return far_momentum() + point.dimension; }
  KILOCHAIN_FN int branch_sum() const { return tree_sum() + point.dimension; }
  /// The momentum at the first leaf of an unfinished subtree, then the branch's sum before it.
  KILOCHAIN_FN int checkpoint(int level) const {
    return branch_sum() + (1 + 2 * level) * point.dimension;
  }
  KILOCHAIN_FN int size() const { return checkpoint(most_depth); }
};

template <class Real>
class Tree {
 public:
  KILOCHAIN_FN Tree(const Chain<Real>& chain, Vector<Real> state)
      : chain_(chain), state_(state), rows_{chain.rows}, dimension_(chain.rows.dimension) {}

  KILOCHAIN_FN void plant() const {
    chain_.notes.set(Note::energy, Integrator<Real>(chain_).energy(chain_.current));
    for (int row = 0; row < chain_.rows.size(); ++row) {
      chain_.trial.set(row, chain_.current[row]);
      state_.set(TreeRows::far_end + row, chain_.current[row]);
    }
    for (int i = 0; i < dimension_; ++i) {
      state_.set(rows_.far_momentum() + i, -chain_.momentum[i]);
      state_.set(rows_.tree_sum() + i, chain_.momentum[i]);
    }
    state_.set(TreeRows::growing, Real(1));
    state_.set(TreeRows::log_weight, Real(0));
    state_.set(TreeRows::leaves, Real(0));
    state_.set(TreeRows::acceptance, Real(0));
  }

  template <class Mask>
  KILOCHAIN_FN void start_branch(Mask backwards) const {
    swap(backwards, chain_.trial, state_.from(TreeRows::far_end), chain_.rows.size());
    swap(backwards, chain_.momentum, state_.from(rows_.far_momentum()), dimension_);
    for (int i = 0; i < dimension_; ++i) {
      const Real sum = state_[rows_.tree_sum() + i];
      state_.set(rows_.tree_sum() + i, select(backwards, -sum, sum));
      state_.set(rows_.branch_sum() + i, Real(0));
    }
    state_.set(TreeRows::branch_log_weight, Real(weightless));
  }

  /// Half a kick and a drift. The evaluation and `weigh_leaf` complete the leapfrog step.
  KILOCHAIN_FN void step_ahead() const {
    chain_.notes.set(Note::step_size, chain_.notes[Note::step_size] * state_[TreeRows::growing]);
    const Integrator<Real> integrator(chain_);
    integrator.kick(chain_.trial, 0.5);
    integrator.drift_to_trial(chain_.trial);
  }

  /// Makes the trial the branch's draw, with the probability of its share of the weight so far.
  KILOCHAIN_FN void weigh_leaf(Real uniform) const {
    const Integrator<Real> integrator(chain_);
    integrator.kick(chain_.trial, 0.5);
    const Real fall = chain_.notes[Note::energy] - integrator.energy(chain_.trial);
    const auto counted = is_growing() && is_finite(fall);
    const auto divergent = counted && fall < Real(-divergence_limit);
    keep(divergent, chain_.notes, Note::divergent, Real(1));
    state_.add(TreeRows::leaves, state_[TreeRows::growing]);
    state_.add(TreeRows::acceptance, select(counted, exp(minimum(fall, Real(0))), Real(0)));
    stop(divergent || !counted);

    const Real own = fall + rise_in_mode_share(chain_);
    const auto weighty = counted && is_finite(own) && chain_.notes[Note::outside] == Real(0);
    const Real before = state_[TreeRows::branch_log_weight];
    const Real total = select(weighty, log_sum(before, own), before);
    state_.set(TreeRows::branch_log_weight, total);
    copy(weighty && uniform <= exp(own - total), chain_.trial, state_.from(rows_.candidate()));
  }

  /// Leaf n of a branch opens subtrees if it is even, and if odd closes one for each trailing 1 in
  /// its binary form. The count of its other 1s, bar the last bit, says how many are open below.
  KILOCHAIN_FN void check_subtrees(unsigned leaf) const {
    int level = 0;
    for (unsigned bits = leaf >> 1U; bits != 0; bits >>= 1U) level += static_cast<int>(bits & 1U);
    const Vector<Real> sum = state_.from(rows_.branch_sum());
    for (int i = 0; i < dimension_; ++i) {
      if (leaf % 2 == 0) {
        state_.set(rows_.checkpoint(level) + i, chain_.momentum[i]);
        state_.set(rows_.checkpoint(level) + dimension_ + i, sum[i]);
      }
      sum.add(i, chain_.momentum[i]);
    }
    for (; leaf % 2 == 1; leaf /= 2, --level) {
      const Vector<Real> first = state_.from(rows_.checkpoint(level));
      for (int i = 0; i < dimension_; ++i) chain_.work.set(i, sum[i] - first[dimension_ + i]);
      stop(!(Real(0) < dot(chain_.work, first) && Real(0) < dot(chain_.work, chain_.momentum)));
    }
  }

  /// Takes a sound branch's draw with probability min(1, its weight / the older half's).
  KILOCHAIN_FN void graft_branch(Real uniform) const {
    const Real older = state_[TreeRows::log_weight];
    const Real newer = state_[TreeRows::branch_log_weight];
    copy(is_growing() && log(uniform) < newer - older, state_.from(rows_.candidate()),
         chain_.current);
    state_.set(TreeRows::log_weight, log_sum(older, newer));
    const Vector<Real> sum = state_.from(rows_.tree_sum());
    for (int i = 0; i < dimension_; ++i) sum.add(i, state_[rows_.branch_sum() + i]);
    stop(!(dot(sum, state_.from(rows_.far_momentum())) < Real(0) &&
           Real(0) < dot(sum, chain_.momentum)));
  }

 private:
  /// A log weight that is as good as minus infinity, and makes no NaN.
  static constexpr double weightless = -1e100;

  static KILOCHAIN_FN Real log_sum(Real a, Real b) {
    return maximum(a, b) + log(Real(1) + exp(-fabs(a - b)));
  }

  template <class Mask>
  static KILOCHAIN_FN void keep(Mask mask, Vector<Real> to, int row, Real value) {
    to.set(row, select(mask, value, to[row]));
  }

  template <class Mask>
  static KILOCHAIN_FN void swap(Mask mask, Vector<Real> a, Vector<Real> b, int rows) {
    for (int row = 0; row < rows; ++row) {
      const Real first = a[row];
      keep(mask, a, row, b[row]);
      keep(mask, b, row, first);
    }
  }

  template <class Mask>
  KILOCHAIN_FN void copy(Mask mask, Vector<Real> from, Vector<Real> to) const {
    for (int row = 0; row < chain_.rows.size(); ++row) keep(mask, to, row, from[row]);
  }

  KILOCHAIN_FN auto is_growing() const { return state_[TreeRows::growing] == Real(1); }

  template <class Mask>
  KILOCHAIN_FN void stop(Mask mask) const {
    keep(mask, state_, TreeRows::growing, Real(0));
  }

  KILOCHAIN_FN Real dot(Vector<Real> a, Vector<Real> b) const {
    return kernels::dot(a, b, dimension_);
  }

  const Chain<Real>& chain_;
  Vector<Real> state_;
  TreeRows rows_;
  int dimension_;
};

struct PlantTree {
  Matrix state;
  unsigned step;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    begin_move(chain, Random<Real>(chains.key, index, step));
    Tree<Real>(chain, state.of<Real>(index)).plant();
  }
};

struct Branch {
  Matrix state;
  unsigned step;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Tree<Real> tree(chain, state.of<Real>(index));
    tree.start_branch(Random<Real>(chains.key, index, step).uniforms()[0] < Real(0.5));
    tree.step_ahead();
  }
};

struct AddLeaf {
  Matrix state;
  unsigned step;
  unsigned leaf;  ///< within its branch, from 0
  bool last;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Tree<Real> tree(chain, state.of<Real>(index));
    const auto u = Random<Real>(chains.key, index, step).uniforms();
    tree.weigh_leaf(u[0]);
    tree.check_subtrees(leaf);
    if (last) {
      tree.graft_branch(u[1]);
    } else {
      tree.step_ahead();
    }
  }
};

/// Follows the last AddLeaf.
struct TallyTree {
  Matrix state;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Chain<Real> chain(chains, index);
    const Vector<Real> tree = state.of<Real>(index);
    chain.tallies.add(Tally::acceptance, tree[TreeRows::acceptance] / tree[TreeRows::leaves]);
    chain.tallies.add(Tally::divergences, chain.notes[Note::divergent]);
  }
};

}  // namespace kilochain::kernels
