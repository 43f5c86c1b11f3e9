// Sorts the summits that optimisers reach into the distinct peaks of the posterior.
#pragma once

#include <optional>
#include <vector>

#include "host/inference/climb.hpp"

namespace kilochain {

struct Peak {
  Ellipsoid shape;    ///< in the folded region
  int labelling = 0;  ///< the one that the prior likes best
  double log_density = 0;
  double log_mass = 0;  ///< by Laplace's approximation, over the labellings that chains tell apart
  int visits = 0;       ///< how many optimisers ended here
};

class PeakList {
 public:
  /// Peaks on the search rows are measured in the precision that they were climbed in.
  explicit PeakList(Target& target, bool single_precision = false);

  /// Summits on the search rows. Collapsed ones are left out, and so are new peaks beyond the
  /// first `most_measurements`.
  void add(const std::vector<Summit>& summits, int most_measurements = 32);
  /// Climbs on from each peak on the whole table, where the search ran on a stand-in.
  void move_to_all_rows(bool single_precision);

  /// Heaviest first.
  const std::vector<Peak>& peaks() const { return peaks_; }
  const Labellings& labellings() const { return labellings_; }
  /// How many peaks could hold a noticeable share of the mass.
  int rivals() const;
  /// Whether the best optimiser was stopped by a wall or a kink. Others then stop all along it, and
  /// how many reached one place says nothing.
  bool stalled() const { return stalled_; }
  /// The most optimisers that reached any one of the leading peaks.
  int leading_visits() const;
  /// Whether peaks of some weight had to be left out.
  bool overflows() const;
  /// From now on, lesser peaks are kept even if some of the labellings are folded.
  void expect_unfolded_labellings() { has_unfolded_labellings_ = true; }
  /// The best point that is no peak because it has collapsed, if any.
  const std::optional<Summit>& collapsed() const { return collapsed_; }
  /// Takes a summit without asking whether it has collapsed.
  void insert(const Summit& summit);
  void insert(const Ellipsoid& shape, double log_density);
  /// The peak's centre in the model's coordinates.
  Eigen::VectorXd model_centre(const Peak& peak) const;

 private:
  void probe_on(Extent extent);
  /// In the model's coordinates.
  std::vector<Ellipsoid> model_shapes() const;
  void climb_again(Extent extent, bool single_precision);
  /// Whether the peaks could be moved on a rule, at a small part of the cost of all the rows.
  bool move_by_rule();
  bool move_by_fitted_rule(RandomEngine& random);
  Peak* holder_of(const Summit& summit);
  Peak fold(const Ellipsoid& shape, double log_density) const;
  double negligible_log_mass() const;
  bool folds_all() const { return labellings_.folds() && !has_unfolded_labellings_; }
  bool is_folded_mixture() const;
  std::size_t most_peaks() const;
  void sort_and_trim();

  Target& target_;
  std::unique_ptr<Population> probes_;
  /// A spare component can shrink onto one row of a stand-in, which counts as thousands. So the
  /// peaks' masses are taken from other rows than they were climbed on.
  std::optional<Extent> judge_;
  Labellings labellings_;
  std::vector<Peak> peaks_;
  std::optional<Summit> collapsed_;
  double highest_ = -std::numeric_limits<double>::infinity();
  bool stalled_ = false;
  bool has_unfolded_labellings_ = false;
  double search_noise_;  ///< how far a log mass on the search rows may be from the truth
};

}  // namespace kilochain
