// The waist between samplers and models. A density evaluates chains in three steps, none of which
// forks or synchronises:
//
//   prepare(call, chain)      position -> log prior, its gradient, and the row loop's constants
//   rows(call, chain, tile)   constants and one tile of rows -> partial sums
//   finish(call, chain)       partial sums, added in tile order -> log likelihood and its gradient
//
// Generated code implements them through the accessors here.
#pragma once

#include "kernels/functions.hpp"
#include "kernels/kepler.hpp"
#include "kernels/matrix.hpp"
#include "kernels/mixture.hpp"

namespace kilochain::kernels {

/// Consecutive rows that share a weight, and are few enough to add up in float32.
struct Segment {
  int begin;
  int end;
  double weight;
};

/// How many rows go through one stage of a row loop before the next stage takes them. What they
/// keep for it fills half of a CPU's nearest cache; a GPU thread keeps one row, in registers.
template <class Row, class Kept>
inline constexpr int staged_rows = lanes<Row> == 1 ? 1 : 1 + (16384 - 1) / sizeof(Kept);

struct MeshTerm {
  int slot;  ///< see MeshSlots
  float weight;
};

/// The terms before `middle` add up to an integral, which holds if it exceeds the sum of the rest.
struct MeshSum {
  int begin;
  int middle;
  int end;
};

/// A row's log likelihood is count * (log(seen / kept) + log_unit).
struct MeshRow {
  MeshSum seen;
  MeshSum kept;  ///< by a cut; empty if there is none
  float log_unit;
  float count;
};

/// See kernels/mesh.hpp. Most models have none, and so no panels.
struct Mesh {
  const MeshRow* rows;
  const MeshTerm* terms;
  const float* edges;
  int panels;
};

/// The rows of one fit.
struct RowSet {
  const float* values32;  ///< [row][column]
  const double* values64;
  const int* groups;  ///< [row][grouping]
  const Segment* segments;
  const double* constants;  ///< whatever depends on the table alone
  int segment_count;
  int row_count;
  Mesh mesh{};

  template <class Row>
  KILOCHAIN_FN const Element<Row>* values() const {
    if constexpr (sizeof(Element<Row>) == sizeof(float)) {
      return in_global_memory(values32);
    } else {
      return in_global_memory(values64);
    }
  }

  KILOCHAIN_FN int first_segment(int tile, int tiles) const {
    return static_cast<int>(static_cast<long long>(segment_count) * tile / tiles);
  }
};

struct DensityCall {
  const RowSet* fits;
  const int* fit_of_block;
  const int* group_sizes;
  Matrix point;     ///< laid out by PointRows: the position is read, the rest written
  Matrix slots;     ///< what `prepare` leaves for the other steps
  Matrix partials;  ///< [tile][sum]
  int dimension;
  int sums;
  int tiles;
  bool single;  ///< whether the row loop runs in float32
  /// Without them the row loop costs half as much, but cannot correct for rounding to float32.
  bool gradients;
};

/// The rows of DensityCall::partials where the caller supplies the likelihood: `prepare` writes the
/// parameters' values, and `finish` reads what the caller has written.
struct SuppliedRows {
  static constexpr int log_likelihood = 0;
  static constexpr int gradient = 1;

  int dimension;

  KILOCHAIN_FN int values() const { return gradient + dimension; }
  KILOCHAIN_FN int size() const { return values() + dimension; }
};

/// What one chain, or one pack of them, sees of a call.
template <class Real>
struct Frame {
  RowSet rows;
  const int* size;  ///< of each grouping
  Vector<Real> point;
  Vector<Real> position;
  Vector<Real> prior_gradient;
  Vector<Real> likelihood_gradient;
  Vector<Real> slots;
  Vector<Real> partials;

  KILOCHAIN_FN Frame(const DensityCall& call, int chain, int tile = 0)
      : rows(call.fits[call.fit_of_block[chain / block_chains]]),
        size(call.group_sizes),
        point(call.point.of<Real>(chain)),
        position(point.from(PointRows::position)),
        prior_gradient(point.from(PointRows{call.dimension}.prior_gradient())),
        likelihood_gradient(point.from(PointRows{call.dimension}.likelihood_gradient())),
        slots(call.slots.of<Real>(chain)),
        partials(call.partials.of<Real>(chain).from(tile * call.sums)) {}
};

template <class Real>
KILOCHAIN_FN Real sum_of_tiles(const DensityCall& call, const Frame<Real>& at, int sum) {
  Real total(0);
  for (int tile = 0; tile < call.tiles; ++tile) {
    total += at.partials[tile * call.sums + sum];
  }
  return total;
}

/// Adds up each row's component probabilities over draws that `prepare` has seen. Here lanes are
/// rows, and all of them read the same draw.
struct MembershipCall {
  DensityCall density;  ///< its chains are the draws, all of fit 0
  const int* labels;    ///< [draw][component]: where each component's share is counted
  Matrix totals;        ///< [label][row], zero at the start; padded to whole blocks
  int draws;
};

/// Most draws are in the labelling that is reported, and their shares add up in registers.
template <class Real, class Row, int Count>
struct MembershipSum {
  const int* labels;
  Vector<Real> totals;
  Row in_order[Count];

  KILOCHAIN_FN MembershipSum(const MembershipCall& call, int row)
      : labels(call.labels), totals(call.totals.of<Real>(row)) {
    KILOCHAIN_UNROLL for (int k = 0; k < Count; ++k) { in_order[k] = Row(0); }
  }

  KILOCHAIN_FN void add(int draw, const Row (&shares)[Count]) {
    KILOCHAIN_UNROLL for (int k = 0; k < Count; ++k) {
      if (const int label = labels[draw * Count + k]; label == k) {
        in_order[k] += shares[k];
      } else {
        totals.add(label, convert<Real>(shares[k]));
      }
    }
  }

  KILOCHAIN_FN void finish() const {
    KILOCHAIN_UNROLL for (int k = 0; k < Count; ++k) { totals.add(k, convert<Real>(in_order[k])); }
  }
};

/// A lane's row. Lanes past the end repeat the last.
KILOCHAIN_FN long row_in_lane(const RowSet& rows, int row, int lane) {
  return row + lane < rows.row_count ? row + lane : rows.row_count - 1;
}

}  // namespace kilochain::kernels
