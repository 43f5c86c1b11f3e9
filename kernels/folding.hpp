// Folds the labellings of a mixture onto one. A chain then lives where its components are in
// order, and carries the index of the labelling that maps it to the model's own coordinates.
// Unfold and Fold go before and after an evaluation, and the samplers never see the difference.
#pragma once

#include "kernels/chains.hpp"

namespace kilochain::kernels {

/// A labelling is a signed permutation: an entry j >= 0 reads coordinate j, and ~j its negative.
struct Folding {
  const int* to_model;        ///< [labelling][coordinate]
  const int* from_model;      ///< the inverses
  const double* log_weights;  ///< [labelling], added to the prior; null if all are zero
  const int* order;  ///< pairs of coordinates; in the folded region the first is the smaller
  int order_pairs;
  Matrix model_point;  ///< laid out by PointRows
};

template <class Real>
KILOCHAIN_FN void permute(const int* table, Vector<Real> point, int dimension, Vector<Real> from,
                          Vector<Real> to) {
  const int* entries[lanes<Real>];
  for (int lane = 0; lane < lanes<Real>; ++lane) {
    entries[lane] =
        table + static_cast<long>(point.in_lane(PointRows::labelling, lane)) * dimension;
  }
  for (int i = 0; i < dimension; ++i) {
    to.set(i, by_lane<Real>([&](int lane) {
             const int entry = entries[lane][i];
             const double value = from.in_lane(entry < 0 ? ~entry : entry, lane);
             return entry < 0 ? -value : value;
           }));
  }
}

struct Unfold {
  Folding folding;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Vector<Real> trial = chains.trial.of<Real>(index);
    permute(folding.to_model, trial, chains.dimension, trial.from(PointRows::position),
            folding.model_point.of<Real>(index).from(PointRows::position));
  }
};

/// Brings back the density and its gradients. Outside the ordered region the density is zero.
struct Fold {
  Folding folding;
  bool with_gradients;
  /// A trajectory's energy error, which the step size is adapted to, needs the density beyond the
  /// edge too. The trial is then only marked as outside, which rejects it all the same.
  bool in_trajectory;

  template <class Real>
  KILOCHAIN_FN void run(const Chains& chains, int index) const {
    const Vector<Real> trial = chains.trial.of<Real>(index);
    const Vector<Real> model = folding.model_point.of<Real>(index);
    const PointRows rows{chains.dimension};
    for (int row = rows.prior_gradient(); with_gradients && row < rows.size();
         row += rows.dimension) {
      permute(folding.from_model, trial, rows.dimension, model.from(row), trial.from(row));
    }
    Real outside(0);
    for (int pair = 0; pair < folding.order_pairs; ++pair) {
      const auto ordered = trial[PointRows::position + folding.order[2 * pair]] <=
                           trial[PointRows::position + folding.order[2 * pair + 1]];
      outside = select(ordered, outside, Real(1));
    }
    chains.notes.of<Real>(index).set(Note::outside, outside);
    Real log_prior = model[PointRows::log_prior];
    if (folding.log_weights != nullptr) {
      log_prior += by_lane<Real>([&](int lane) {
        return folding.log_weights[static_cast<int>(trial.in_lane(PointRows::labelling, lane))];
      });
    }
    trial.set(PointRows::log_prior,
              in_trajectory ? log_prior : where(outside, Real(-KILOCHAIN_INFINITY), log_prior));
    trial.set(PointRows::log_likelihood, model[PointRows::log_likelihood]);
  }
};

}  // namespace kilochain::kernels
