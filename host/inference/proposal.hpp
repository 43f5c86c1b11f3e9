// Student-t mixtures on the host: fitting them to draws, and laying them out for the kernels.
#pragma once

#include <vector>

#include "host/inference/ellipsoid.hpp"
#include "kernels/student_mixture.hpp"

namespace kilochain {

struct StudentComponent {
  Ellipsoid shape;
  double weight = 1;
  /// The probability of each labelling; empty if there is only one.
  Eigen::ArrayXd labellings{};
  /// Of each whitened coordinate, or empty; see kernels::Skew. They leave the mean and the scale as
  /// they are, so the fits and the densities on the host pass over them.
  Eigen::ArrayXd skews{};
};

class Proposal {
 public:
  std::vector<StudentComponent> components;
  int dof = 16;

  /// Each component's share of each point. Labellings play no part.
  Eigen::ArrayXXd responsibilities(const Points& points) const;
  Eigen::ArrayXd log_densities(const Points& points) const;

  /// Expectation-maximisation. A component moves only as far as its draws give evidence for, and
  /// one with no draws stays, with a small weight. Returns the largest change that matters, in
  /// standard deviations or in log scale.
  double refit(const Points& draws, int iterations);
  /// Takes the degrees of freedom that suit the draws best, erring towards heavy tails.
  void refit_dof(const Points& draws);
  /// Splits its heaviest components, up to `most` in all, if that fits held-out draws better.
  void grow(const Points& draws, int most);
  /// The same with heavier tails, and one more component, of this weight, wider than all the draws.
  Proposal covered(const Points& draws, double weight) const;
  /// Weighs each component's labellings by the prior at its centre.
  void weigh_labellings(Model& model, const Labellings& labellings);

  kernels::ComponentLayout layout() const;
  /// StudentMixture::table and ::labelling_table. Light components are proposed more often than
  /// their weight, so that an underestimate of it is soon put right.
  std::vector<double> table() const;
  std::vector<double> labelling_table() const;

 private:
  double log_normaliser(const StudentComponent& component) const;
  /// log(weight * density) of each component, given the squared distances from it.
  Eigen::ArrayXd log_terms(const StudentComponent& component,
                           const Eigen::ArrayXd& distances) const;
  Eigen::ArrayXXd log_terms(const Points& points) const;
  void update(StudentComponent& component, const Points& draws, const Eigen::ArrayXd& share) const;
};

/// The dense ellipsoid of the points' mean and covariance, which outliers pull little.
Ellipsoid shape_of(const Points& points);

/// log(sum(exp(terms))) along each row.
Eigen::ArrayXd log_sum_exp(const Eigen::ArrayXXd& terms);

}  // namespace kilochain
