// The host's side of kernels/folding.hpp: which relabellings there are, and where they lead.
#pragma once

#include <vector>

#include "host/inference/model.hpp"

namespace kilochain {

/// Entry i says where coordinate i comes from: j >= 0 for coordinate j, and ~j for its negative.
using SignedPermutation = std::vector<int>;

Points permuted(const Points& points, const SignedPermutation& permutation);

/// Chains live in the folded region, where each set's members are in order. If the priors tell the
/// members apart, a chain also carries a labelling that leads back to the model's coordinates.
/// Where those are too many to list, a weighted sample stands for them.
class Labellings {
 public:
  struct OrderedSet {
    ExchangeableSet set;
    int key;  ///< the slot by which members are ordered
  };

  /// Folds nothing.
  explicit Labellings(int dimension);
  /// Members are ordered by the slot that best tells them apart at `centre`, in units of `scale`.
  Labellings(Model& model, const Eigen::VectorXd& centre, const Eigen::VectorXd& scale);

  bool folds() const { return !sets_.empty(); }
  /// The labellings that chains tell apart; 1 if the priors are exchangeable too.
  int count() const { return static_cast<int>(to_model_.size()); }
  /// The log of the number of labellings that each of those stands for.
  double log_multiplicity() const { return log_multiplicity_; }
  /// The same for each labelling of a sample, which the chains' density includes.
  const Eigen::ArrayXd& log_weights() const { return log_weights_; }
  /// The standard error that a sample adds to ln Z; 0 if all labellings are listed.
  double sampling_error() const { return sampling_error_; }
  /// How far a sample leaves ln Z too low, as judged by new samples at these folded draws.
  double shortfall_at(Model& model, const Points& points) const;
  const std::vector<int>& order_pairs() const { return order_pairs_; }
  const std::vector<SignedPermutation>& to_model() const { return to_model_; }
  std::vector<SignedPermutation> from_model() const;

  const std::vector<OrderedSet>& sets() const { return sets_; }
  /// kernels::Members::after_swap for one of the sets.
  std::vector<int> after_neighbour_swaps(std::size_t set) const;

  /// What takes a point into the folded region.
  SignedPermutation folding(const Eigen::VectorXd& point) const;
  Points folded(const Points& points) const;
  Points unfolded(const Points& points, const Eigen::VectorXd& labellings) const;
  /// At a folded point: each labelling's log prior, with its weight.
  Eigen::ArrayXd log_priors(Model& model, const Eigen::VectorXd& point) const;
  /// A folded point with one of its two closest members moved beside each of the others in turn.
  Points with_spare_moved(const Eigen::VectorXd& point) const;
  /// Spreads points evenly over the labellings that chains do not tell apart.
  Points scattered(const Points& points, RandomEngine& random) const;

 private:
  /// Makes `permutation` give each member m of a set what member source[m] has.
  static void assign(const ExchangeableSet& set, const std::vector<int>& source,
                     SignedPermutation& permutation);
  SignedPermutation swapping(const ExchangeableSet& set, std::size_t a, std::size_t b) const;
  bool priors_are_exchangeable(Model& model) const;
  void enumerate();
  /// [member][source], for OrderSampler.
  Eigen::ArrayXXd gains_at(Model& model, const ExchangeableSet& set,
                           const Eigen::VectorXd& point) const;
  void sample(Model& model, const Eigen::VectorXd& point, RandomEngine& random);

  SignedPermutation identity_;
  std::vector<OrderedSet> sets_;
  std::vector<int> order_pairs_;
  std::vector<SignedPermutation> to_model_;
  Eigen::ArrayXd log_weights_ = Eigen::ArrayXd::Zero(1);
  double log_multiplicity_ = 0;
  double sampling_error_ = 0;
  bool is_sampled_ = false;
};

}  // namespace kilochain
