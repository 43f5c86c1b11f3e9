// Where all rows share one population, each row's likelihood is linear in that population's
// density. So the density is taken once, on a mesh of panels, and a row is a short dot product with
// weights that the table fixes. A second dot product estimates the error of the first, and a row
// that fails it is left to the quadrature that follows the parameters.
#pragma once

#include "kernels/density.hpp"
#include "kernels/integral.hpp"

namespace kilochain::kernels {

/// What a MeshTerm multiplies.
struct MeshSlots {
  static constexpr int defect = 0;  ///< mass that the mesh cannot account for
  static constexpr int below = 1;   ///< the mass before the first panel
  static constexpr int above = 2;

  static constexpr int nodes = 8;  ///< in a panel
  static constexpr int most_panels = 48;
  /// A list of terms is padded to a multiple of this.
  static constexpr int terms_at_once = 4;

  /// The integral over a panel of the density times the Legendre polynomial of this degree.
  static KILOCHAIN_FN constexpr int moment(int panel, int degree) {
    return 3 + (nodes + 1) * panel + degree;
  }
  /// The size of a panel's last two moments.
  static KILOCHAIN_FN constexpr int roughness(int panel) { return moment(panel, nodes); }
};

/// The Gauss-Legendre rule on [-1, 1], with weights that add up to 1.
struct MeshRule {
  double place[MeshSlots::nodes] = {-0.9602898564975363, -0.7966664774136267, -0.5255324099163290,
                                    -0.1834346424956498, 0.1834346424956498,  0.5255324099163290,
                                    0.7966664774136267,  0.9602898564975363};
  double weight[MeshSlots::nodes] = {0.05061426814518813, 0.11119051722668724, 0.15685332293894364,
                                     0.18134189168918099, 0.18134189168918099, 0.15685332293894364,
                                     0.11119051722668724, 0.05061426814518813};
  float at[MeshSlots::nodes] = {};
  float moment[MeshSlots::nodes][MeshSlots::nodes] = {};  ///< [degree][node]: weight * P(place)

  KILOCHAIN_FN constexpr MeshRule() {
    for (int j = 0; j < MeshSlots::nodes; ++j) {
      at[j] = static_cast<float>((1 + place[j]) / 2);
      double last = 0;
      double now = weight[j];
      for (int k = 0; k < MeshSlots::nodes; ++k) {
        moment[k][j] = static_cast<float>(now);
        const double next = ((2 * k + 1) * place[j] * now - k * last) / (k + 1);
        last = now;
        now = next;
      }
    }
  }
};

/// One chain's use of a mesh. Float64 does without, and so stays an independent check.
template <class Row, bool gradients>
class MeshSums {
 public:
  static constexpr bool used = sizeof(Element<Row>) == sizeof(float);

  KILOCHAIN_FN explicit MeshSums(const Mesh& mesh) : mesh_(mesh) {}

  KILOCHAIN_FN int nodes() const { return used ? mesh_.panels * order : 0; }

  KILOCHAIN_FN Row place(int node) const {
    static constexpr MeshRule rule;
    return Row(mesh_.edges[node / order] + length(node / order) * rule.at[node % order]);
  }

  KILOCHAIN_FN void set_density(int node, Row density) { values_[slot_of(node)] = density; }

  /// Turns the densities into moments. With the masses outside, they should add up to 1.
  KILOCHAIN_FN void complete(Row below, Row above) {
    Row total = below + above;
    for (int panel = 0; panel * order < nodes(); ++panel) {
      Row* const own = values_ + MeshSlots::moment(panel, 0);
      transform<false>(own, length(panel));
      own[order] = fabs(own[order - 2]) + fabs(own[order - 1]);
      total += own[0];
    }
    values_[MeshSlots::below] = below;
    values_[MeshSlots::above] = above;
    values_[MeshSlots::defect] =
        maximum(fabs(total - Row(1)) - splat<Row>(rounding), Row(0)) + splat<Row>(out_of_reach);
    if constexpr (gradients && used) {
      for (int slot = 0; slot < MeshSlots::moment(mesh_.panels, 0); ++slot) pulls_[slot] = Row(0);
    }
  }

  /// Adds a row's log likelihood in the lanes where the mesh holds, and returns the others.
  KILOCHAIN_FN auto add(long row, double weight, PlainSum<Row>& sum) {
    if (nodes() == 0) return Row(0) == Row(0);
    const MeshRow own = mesh_.rows[row];
    const bool is_cut = own.kept.begin < own.kept.end;
    const Row seen = dot(own.seen.begin, own.seen.middle);
    auto holds = dot(own.seen.middle, own.seen.end) < seen;
    Row kept(1);
    if (is_cut) {
      kept = dot(own.kept.begin, own.kept.middle);
      holds = holds && dot(own.kept.middle, own.kept.end) < kept;
    }
    sum += select(holds, Row(own.count) * (log(seen / kept) + Row(own.log_unit)), Row(0));
    if constexpr (gradients) {
      const Row count = splat<Row>(weight * own.count);
      spread(own.seen, select(holds, count / seen, Row(0)));
      if (is_cut) spread(own.kept, select(holds, -count / kept, Row(0)));
    }
    return !holds;
  }

  /// After the last row, turns the derivatives by the moments into those by the densities.
  KILOCHAIN_FN void reverse() {
    for (int panel = 0; panel * order < nodes(); ++panel) {
      transform<true>(pulls_ + MeshSlots::moment(panel, 0), length(panel));
    }
  }

  KILOCHAIN_FN Row pull(int node) const { return pulls_[slot_of(node)]; }
  /// The derivative by a mass outside the mesh is counted with the first node.
  KILOCHAIN_FN Row pull_of(int slot, int node) const { return node == 0 ? pulls_[slot] : Row(0); }

 private:
  static constexpr int order = MeshSlots::nodes;
  static constexpr int size = used ? MeshSlots::moment(MeshSlots::most_panels, 0) : order;
  /// What float32 may leave of the total mass, and the share of its peak that a row's weights omit.
  static constexpr double rounding = 3e-6;
  static constexpr double out_of_reach = 1e-8;

  static KILOCHAIN_FN int slot_of(int node) {
    return MeshSlots::moment(node / order, node % order);
  }

  KILOCHAIN_FN float length(int panel) const { return mesh_.edges[panel + 1] - mesh_.edges[panel]; }

  template <bool transposed>
  static KILOCHAIN_FN void transform(Row* own, float length) {
    static constexpr MeshRule rule;
    Row given[order];
    KILOCHAIN_UNROLL for (int j = 0; j < order; ++j) { given[j] = own[j] * Row(length); }
    for (int k = 0; k < order; ++k) {
      Row sum(0);
      KILOCHAIN_UNROLL for (int j = 0; j < order; ++j) {
        sum += given[j] * Row(transposed ? rule.moment[j][k] : rule.moment[k][j]);
      }
      own[k] = sum;
    }
  }

  KILOCHAIN_FN Row dot(int begin, int end) const {
    Row sums[MeshSlots::terms_at_once] = {Row(0), Row(0), Row(0), Row(0)};
    for (int first = begin; first < end; first += MeshSlots::terms_at_once) {
      const MeshTerm* const terms = mesh_.terms + first;
      KILOCHAIN_UNROLL for (int k = 0; k < MeshSlots::terms_at_once; ++k) {
        sums[k] += values_[terms[k].slot] * Row(terms[k].weight);
      }
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  KILOCHAIN_FN void spread(const MeshSum& sum, Row pull) {
    for (int first = sum.begin; first < sum.middle; first += MeshSlots::terms_at_once) {
      const MeshTerm* const terms = mesh_.terms + first;
      KILOCHAIN_UNROLL for (int k = 0; k < MeshSlots::terms_at_once; ++k) {
        const MeshTerm term = terms[k];
        pulls_[term.slot] += pull * Row(term.weight);
      }
    }
  }

  Mesh mesh_;
  Row values_[size];
  Row pulls_[gradients ? size : 1];
};

}  // namespace kilochain::kernels
