#include "host/inference/labellings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace kilochain {
namespace {

using Eigen::Index;

/// 8!. Beyond this, labellings that the priors tell apart are left to be found as separate modes.
constexpr double most_labellings = 40320;

std::vector<int> in_order(std::size_t count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

double read(const Points& points, Index row, int entry) {
  return entry < 0 ? -points(row, ~entry) : points(row, entry);
}

template <class PermutationOfRow>
Points permute_rows(const Points& points, const PermutationOfRow& permutation_of) {
  Points result(points.rows(), points.cols());
  for (Index row = 0; row < points.rows(); ++row) {
    const SignedPermutation& permutation = permutation_of(row);
    for (Index i = 0; i < points.cols(); ++i) result(row, i) = read(points, row, permutation[i]);
  }
  return result;
}

std::vector<int> members_by(const ExchangeableSet& set, int slot, const Eigen::VectorXd& point) {
  std::vector<int> members = in_order(set.coordinates.size());
  std::ranges::stable_sort(members, {}, [&](int m) { return point(set.coordinates[m][slot]); });
  return members;
}

/// The slot whose closest pair of members is the most standard deviations apart.
int clearest_slot(const ExchangeableSet& set, const Eigen::VectorXd& centre,
                  const Eigen::VectorXd& scale) {
  const auto clearance = [&](int slot) {
    const std::vector<int> members = members_by(set, slot, centre);
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t m = 1; m < members.size(); ++m) {
      const int low = set.coordinates[members[m - 1]][slot];
      const int high = set.coordinates[members[m]][slot];
      least = std::min(least, (centre(high) - centre(low)) / std::hypot(scale(high), scale(low)));
    }
    return least;
  };
  return std::ranges::max(in_order(set.coordinates[0].size()), {}, clearance);
}

}  // namespace

Points permuted(const Points& points, const SignedPermutation& permutation) {
  return permute_rows(points, [&](Index) -> const auto& { return permutation; });
}

Labellings::Labellings(int dimension) : identity_(in_order(dimension)), to_model_{identity_} {}

Labellings::Labellings(Model& model, const Eigen::VectorXd& centre, const Eigen::VectorXd& scale)
    : Labellings(model.dimension()) {
  double log_count = 0;
  for (ExchangeableSet& set : model.exchangeable_sets()) {
    const int key = set.period >= 0 ? set.period : clearest_slot(set, centre, scale);
    for (std::size_t m = 1; m < set.coordinates.size(); ++m) {
      order_pairs_.insert(order_pairs_.end(),
                          {set.coordinates[m - 1][key], set.coordinates[m][key]});
      log_count += std::log(m + 1);
    }
    sets_.push_back({std::move(set), key});
  }
  if (!folds() || priors_are_exchangeable(model)) {
    log_multiplicity_ = log_count;
  } else if (log_count < std::log(most_labellings + 1)) {
    enumerate();
  } else {
    *this = Labellings(model.dimension());
  }
}

void Labellings::assign(const ExchangeableSet& set, const std::vector<int>& source,
                        SignedPermutation& permutation) {
  for (std::size_t m = 0; m < source.size(); ++m) {
    for (std::size_t slot = 0; slot < set.coordinates[m].size(); ++slot) {
      permutation[set.coordinates[m][slot]] = set.coordinates[source[m]][slot];
    }
  }
  if (set.negated >= 0) permutation[set.negated] = source[0] == 0 ? set.negated : ~set.negated;
}

SignedPermutation Labellings::swapping(const ExchangeableSet& set, std::size_t a,
                                       std::size_t b) const {
  std::vector<int> source = in_order(set.coordinates.size());
  std::swap(source[a], source[b]);
  SignedPermutation swap = identity_;
  assign(set, source, swap);
  return swap;
}

/// The point in the model's coordinates stays the same, so the labelling must undo the swap.
std::vector<int> Labellings::after_neighbour_swaps(std::size_t set) const {
  const ExchangeableSet& members = sets_[set].set;
  const std::size_t pairs = members.coordinates.size() - 1;
  std::vector<int> table(to_model_.size() * pairs);
  std::map<SignedPermutation, int> index_of;
  for (int labelling = 0; labelling < count(); ++labelling)
    index_of[to_model_[labelling]] = labelling;
  for (std::size_t m = 0; m < pairs && count() > 1; ++m) {
    const SignedPermutation swap = swapping(members, m, m + 1);
    for (std::size_t labelling = 0; labelling < to_model_.size(); ++labelling) {
      SignedPermutation composed = to_model_[labelling];
      for (int& entry : composed) entry = entry < 0 ? ~swap[~entry] : swap[entry];
      table[labelling * pairs + m] = index_of.at(composed);
    }
  }
  return table;
}

bool Labellings::priors_are_exchangeable(Model& model) const {
  RandomEngine random(0, Stream::checks);
  const Points probe = model.prior_draws(4, random);
  const Eigen::ArrayXd before = model.log_prior(probe);
  for (const auto& [set, key] : sets_) {
    for (std::size_t member = 1; member < set.coordinates.size(); ++member) {
      const Eigen::ArrayXd after = model.log_prior(permuted(probe, swapping(set, 0, member)));
      if (!((after - before).abs() <= 1e-9 * (1 + before.abs())).all()) return false;
    }
  }
  return true;
}

void Labellings::enumerate() {
  for (const auto& [set, key] : sets_) {
    std::vector<SignedPermutation> extended;
    for (SignedPermutation permutation : to_model_) {
      std::vector<int> source = in_order(set.coordinates.size());
      for (bool more = true; more; more = std::ranges::next_permutation(source).found) {
        assign(set, source, permutation);
        extended.push_back(permutation);
      }
    }
    to_model_ = std::move(extended);
  }
}

std::vector<SignedPermutation> Labellings::from_model() const {
  std::vector<SignedPermutation> inverses(to_model_.size(), identity_);
  for (std::size_t l = 0; l < to_model_.size(); ++l) {
    for (const int i : identity_) {
      const int entry = to_model_[l][i];
      inverses[l][entry < 0 ? ~entry : entry] = entry < 0 ? ~i : i;
    }
  }
  return inverses;
}

SignedPermutation Labellings::folding(const Eigen::VectorXd& point) const {
  SignedPermutation permutation = identity_;
  for (const auto& [set, key] : sets_) assign(set, members_by(set, key, point), permutation);
  return permutation;
}

Points Labellings::folded(const Points& points) const {
  return permute_rows(points, [&](Index row) { return folding(points.row(row)); });
}

Points Labellings::unfolded(const Points& points, const Eigen::VectorXd& labellings) const {
  if (count() == 1) return points;
  return permute_rows(points, [&](Index row) -> const auto& {
    return to_model_[static_cast<std::size_t>(labellings(row))];
  });
}

Points Labellings::images(const Eigen::VectorXd& point) const {
  return permute_rows(point.transpose().replicate(count(), 1),
                      [&](Index row) -> const auto& { return to_model_[row]; });
}

Points Labellings::scattered(const Points& points, RandomEngine& random) const {
  if (log_multiplicity_ == 0) return points;
  return permute_rows(points, [&](Index) {
    SignedPermutation permutation = identity_;
    for (const auto& [set, key] : sets_) {
      std::vector<int> source = in_order(set.coordinates.size());
      std::ranges::shuffle(source, random);
      assign(set, source, permutation);
    }
    return permutation;
  });
}

}  // namespace kilochain
