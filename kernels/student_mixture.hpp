// A mixture of multivariate Student-t densities, in which x = centre + L y and each y_i may be a
// skewed z_i. One serves as the proposal of jumps; another gives HMC a metric for each mode.
#pragma once

#include "kernels/functions.hpp"
#include "kernels/matrix.hpp"
#include "kernels/skew.hpp"

namespace kilochain::kernels {

/// Where a component's numbers lie in its stretch of StudentMixture::table. Its scale matrix is
/// L L^T, with L lower triangular, and diagonal beyond its first `hubs` columns.
struct ComponentLayout {
  static constexpr int log_constant = 0;  ///< log(weight * normaliser)
  static constexpr int cumulative_weight = 1;

  int dimension;
  int hubs;

  KILOCHAIN_FN int centre(int i) const { return 2 + i; }
  KILOCHAIN_FN int inverse_diagonal(int i) const { return 2 + dimension + i; }   ///< 1 / L_ii
  KILOCHAIN_FN int inverse_scale(int i) const { return 2 + 2 * dimension + i; }  ///< 1 / |L_i.|
  KILOCHAIN_FN int diagonal(int i) const { return 2 + 3 * dimension + i; }
  KILOCHAIN_FN int skew(int i) const { return 2 + 4 * dimension + i; }
  /// L_ij, for j < left_of_diagonal(i).
  KILOCHAIN_FN int factor(int i, int j) const { return 2 + 5 * dimension + i * hubs + j; }
  KILOCHAIN_FN int left_of_diagonal(int i) const { return i < hubs ? i : hubs; }
  KILOCHAIN_FN int end_of_column(int j) const { return j < hubs ? dimension : 0; }
  KILOCHAIN_FN int size() const { return factor(dimension, 0); }
};

struct StudentMixture {
  const double* table;  ///< [component][ComponentLayout]
  /// [component][2][labelling]: log probabilities, then cumulative ones. Unused for one labelling.
  const double* labelling_table;
  ComponentLayout layout;
  int count;
  int labellings;
  int dof;

  KILOCHAIN_FN const double* component(int index) const { return table + index * layout.size(); }
  KILOCHAIN_FN const double* labelling_logs(int index) const {
    return labelling_table + 2 * index * labellings;
  }
};

/// The component that each lane has chosen.
template <class Real>
class Chosen {
 public:
  KILOCHAIN_FN Chosen(const StudentMixture& mixture, Real component)
      : table_(mixture.table),
        layout_(mixture.layout),
        count_(mixture.count),
        component_(component) {
    double index[lanes<Real>];
    store(index, component);
    for (int lane = 0; lane < lanes<Real>; ++lane) {
      offset_[lane] = static_cast<int>(index[lane]) * layout_.size();
      alike_ = alike_ && offset_[lane] == offset_[0];
    }
  }

  KILOCHAIN_FN Real operator[](int entry) const {
    if (alike_) {
      return Real(table_[offset_[0] + entry]);
    }
    if (count_ > most_blended) {
      return by_lane<Real>([&](int lane) { return table_[offset_[lane] + entry]; });
    }
    Real value(table_[entry]);
    for (int m = 1; m < count_; ++m) {
      value = select(component_ == Real(m), Real(table_[m * layout_.size() + entry]), value);
    }
    return value;
  }

  /// (L v)_i
  KILOCHAIN_FN Real times(Vector<Real> v, int i) const {
    Real sum = (*this)[layout_.diagonal(i)] * v[i];
    for (int j = 0; j < layout_.left_of_diagonal(i); ++j) {
      sum += (*this)[layout_.factor(i, j)] * v[j];
    }
    return sum;
  }

  /// Writes the point whose symmetric variates are `stretch` z + `offset`(i). Overwrites z.
  template <class Offset>
  KILOCHAIN_FN void colour(Vector<Real> z, Real stretch, const Offset& offset,
                           Vector<Real> position) const {
    for (int i = 0; i < layout_.dimension; ++i) {
      const Real skew = (*this)[layout_.skew(i)];
      const Real symmetric = stretch * z[i] + offset(i);
      z.set(i, any(!(skew == Real(0))) ? Skew::bend(symmetric, skew) : symmetric);
      position.set(i, (*this)[layout_.centre(i)] + times(z, i));
    }
  }

  /// (L^T v)_j
  KILOCHAIN_FN Real transposed_times(Vector<Real> v, int j) const {
    Real sum = (*this)[layout_.diagonal(j)] * v[j];
    Real odd(0);  // a second sum hides the latency of the first
    int i = j + 1;
    for (; i + 1 < layout_.end_of_column(j); i += 2) {
      odd += (*this)[layout_.factor(i, j)] * v[i];
      sum += (*this)[layout_.factor(i + 1, j)] * v[i + 1];
    }
    if (i < layout_.end_of_column(j)) {
      odd += (*this)[layout_.factor(i, j)] * v[i];
    }
    return sum + odd;
  }

 private:
  /// Up to this many components, a blend of them all costs less than a load for each lane.
  static constexpr int most_blended = lanes<Real> / 3;

  const double* table_;
  ComponentLayout layout_;
  int count_;
  Real component_;
  int offset_[lanes<Real>];
  bool alike_ = true;
};

template <class Real>
struct Whitened {
  Real squared_length;  ///< |z|^2
  Real log_slope;       ///< of y against z, summed over the coordinates
};

/// Leaves a point's z, under one component, in `work`.
template <class Real>
KILOCHAIN_FN Whitened<Real> whiten(const StudentMixture& mixture, int index, Vector<Real> point,
                                   Vector<Real> work) {
  const ComponentLayout layout = mixture.layout;
  const double* entry = mixture.component(index);
  for (int i = 0; i < layout.dimension; ++i) {
    Real y = point[PointRows::position + i] - Real(entry[layout.centre(i)]);
    for (int j = 0; j < layout.left_of_diagonal(i); ++j) {
      y -= Real(entry[layout.factor(i, j)]) * work[j];
    }
    work.set(i, y * Real(entry[layout.inverse_diagonal(i)]));
  }
  // So many slopes share a logarithm. Their products stay in range for |z| up to 1e9.
  constexpr int run = 32;
  Whitened<Real> found{Real(0), Real(0)};
  for (int first = 0; first < layout.dimension; first += run) {
    Real above(1);
    Real below(1);
    bool skewed = false;
    for (int i = first; i < first + run && i < layout.dimension; ++i) {
      if (const double skew = entry[layout.skew(i)]; skew != 0) {
        const auto straight = Skew::straighten(work[i], skew);
        work.set(i, straight.z);
        above *= straight.r_times_slope;
        below *= straight.r;
        skewed = true;
      }
      found.squared_length += square(work[i]);
    }
    if (skewed) found.log_slope += log(above / below);
  }
  return found;
}

/// log(weight * density) of one component at a point: its constant, less the log slope and
/// (dof + d) / 2 * log(1 + |z|^2 / dof), plus the log probability of the labelling.
template <class Real>
KILOCHAIN_FN Real component_term(const StudentMixture& mixture, int index, Vector<Real> point,
                                 Vector<Real> work) {
  const Whitened<Real> z = whiten(mixture, index, point, work);
  Real term = Real(mixture.component(index)[ComponentLayout::log_constant]) - z.log_slope -
              Real(0.5 * (mixture.dof + mixture.layout.dimension)) *
                  log(Real(1) + z.squared_length * Real(1.0 / mixture.dof));
  if (mixture.labellings > 1) {
    const double* logs = mixture.labelling_logs(index);
    term += by_lane<Real>([&](int lane) {
      return logs[static_cast<int>(point.in_lane(PointRows::labelling, lane))];
    });
  }
  return term;
}

/// Adds a component's part of the gradient of the mixture's log density, `total`: its share times
/// -L^-T s. Without a skew, the steepness s is (dof + d) / (dof + |z|^2) z.
template <class Real>
KILOCHAIN_FN void add_component_gradient(const StudentMixture& mixture, int index,
                                         Vector<Real> point, Vector<Real> work, Real total,
                                         Vector<Real> gradient) {
  const ComponentLayout layout = mixture.layout;
  const double* entry = mixture.component(index);
  const Real share = exp(component_term(mixture, index, point, work) - total);
  Real distance(0);
  for (int i = 0; i < layout.dimension; ++i) {
    distance += square(work[i]);
  }
  const Real pull = Real(mixture.dof + layout.dimension) / (Real(mixture.dof) + distance);
  for (int j = layout.dimension - 1; j >= 0; --j) {
    const double skew = entry[layout.skew(j)];
    Real solved = skew != 0 ? Skew::steepness(work[j], pull, skew) : pull * work[j];
    for (int i = j + 1; i < layout.end_of_column(j); ++i) {
      solved -= Real(entry[layout.factor(i, j)]) * work[i];
    }
    work.set(j, solved * Real(entry[layout.inverse_diagonal(j)]));
    gradient.add(j, -share * work[j]);
  }
}

/// The mixture's log density at a point. Leaves each component's term in `terms`.
template <class Real>
KILOCHAIN_FN Real mixture_log_density(const StudentMixture& mixture, Vector<Real> point,
                                      Vector<Real> work, Vector<Real> terms) {
  Real peak(-KILOCHAIN_INFINITY);
  for (int m = 0; m < mixture.count; ++m) {
    terms.set(m, component_term(mixture, m, point, work));
    peak = maximum(peak, terms[m]);
  }
  if (mixture.count == 1) {
    return peak;
  }
  Real sum(0);
  for (int m = 0; m < mixture.count; ++m) {
    sum += exp(terms[m] - peak);
  }
  return peak + log(sum);
}

/// A component, drawn by its share of a point, from the `terms` and the `total` that are found
/// there.
template <class Real>
KILOCHAIN_FN Real draw_by_share(const StudentMixture& mixture, Vector<Real> terms, Real total,
                                Real uniform) {
  Real component(0);
  Real cumulative(0);
  for (int m = 0; m + 1 < mixture.count; ++m) {
    cumulative += exp(terms[m] - total);
    component += indicator<Real>(cumulative < uniform);
  }
  return component;
}

}  // namespace kilochain::kernels
