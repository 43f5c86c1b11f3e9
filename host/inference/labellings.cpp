#include "host/inference/labellings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "host/inference/order_sampler.hpp"
#include "host/inference/proposal.hpp"

namespace kilochain {
namespace {

using Eigen::Index;

/// 8!. Beyond this, a sample of this many draws stands for the labellings.
constexpr double most_labellings = 40320;
constexpr int sampled_labellings = 16384;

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
    RandomEngine random(0, Stream::labels);
    sample(model, folded(centre.transpose()).transpose(), random);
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

/// The point in the model's coordinates stays the same, so the labelling must undo the swap. A
/// sample may lack the one that does, and there the chain keeps its own, which is as symmetric.
std::vector<int> Labellings::after_neighbour_swaps(std::size_t set) const {
  const ExchangeableSet& members = sets_[set].set;
  const std::size_t pairs = members.coordinates.size() - 1;
  std::vector<int> table(to_model_.size() * pairs);
  if (is_sampled_) {
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = static_cast<int>(i / pairs);
    return table;
  }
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
  log_weights_.setZero(count());
}

/// If the members' priors are independent, a labelling's log prior is a sum of one gain for each
/// member. With those of the first row and the diagonal taken as zero, the cycle 0 -> m -> j -> 0
/// gains (m, j) + (j, 0).
Eigen::ArrayXXd Labellings::gains_at(Model& model, const ExchangeableSet& set,
                                     const Eigen::VectorXd& point) const {
  const auto size = static_cast<int>(set.coordinates.size());
  const Points cycled =
      permute_rows(point.transpose().replicate(Index{size} * size, 1), [&](Index row) {
        std::vector<int> source = in_order(size);
        if (const Index m = row % size, j = row / size; m != 0 && m != j) {
          std::swap(source[0], source[m]);
          std::swap(source[m], source[j == 0 ? m : j]);
        }
        SignedPermutation permutation = identity_;
        assign(set, source, permutation);
        return permutation;
      });
  Eigen::ArrayXXd gains = model.log_prior(cycled).reshaped(size, size);
  gains -= double{gains(0, 0)};
  gains = gains.isFinite().select(gains, -1e6);
  for (int j = 1; j < size; ++j) gains.col(j).tail(size - 1) -= double{gains(j, 0)};
  gains.matrix().diagonal().setZero();
  return gains;
}

/// Each labelling drawn is weighed by one over its chance of being in the sample (Horvitz and
/// Thompson 1952). So a sum over the sample is unbiased at any point, and exact if few matter.
void Labellings::sample(Model& model, const Eigen::VectorXd& point, RandomEngine& random) {
  std::vector<OrderSampler> samplers;
  for (const auto& [set, key] : sets_) samplers.emplace_back(gains_at(model, set, point));
  std::map<SignedPermutation, double> chances;
  for (int draw = 0; draw < sampled_labellings; ++draw) {
    SignedPermutation permutation = identity_;
    double chance = 1;
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      const std::vector<int> source = samplers[i].draw(random);
      chance *= samplers[i].probability(source);
      assign(sets_[i].set, source, permutation);
    }
    chances[permutation] = std::min(chance, 1.0);
  }
  is_sampled_ = true;
  to_model_.clear();
  log_weights_.resize(std::ssize(chances));
  for (const auto& [permutation, chance] : chances) {
    log_weights_(count()) = -std::log(-std::expm1(sampled_labellings * std::log1p(-chance)));
    to_model_.push_back(permutation);
  }
  const Eigen::ArrayXd logs = log_priors(model, point);
  const Eigen::ArrayXd shares = (logs - log_sum_exp(logs.transpose())(0)).max(-300).exp();
  sampling_error_ = std::sqrt(((1 - (-log_weights_).exp()) * shares.square()).sum());
}

double Labellings::shortfall_at(Model& model, const Points& points) const {
  if (!is_sampled_) return 0;
  RandomEngine random(1, Stream::labels);
  Labellings fresh = *this;
  Eigen::ArrayXd errors(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    fresh.sample(model, points.row(i), random);
    errors(i) = log_sum_exp(log_priors(model, points.row(i)).transpose())(0) -
                log_sum_exp(fresh.log_priors(model, points.row(i)).transpose())(0);
  }
  return std::log((-errors).exp().mean());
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

Eigen::ArrayXd Labellings::log_priors(Model& model, const Eigen::VectorXd& point) const {
  const Eigen::ArrayXd logs =
      model.log_prior(permute_rows(point.transpose().replicate(count(), 1),
                                   [&](Index row) -> const auto& { return to_model_[row]; }));
  return logs.isFinite().select(logs + log_weights_, -1e300);
}

Points Labellings::with_spare_moved(const Eigen::VectorXd& point) const {
  Points starts(0, point.size());
  for (const auto& [set, key] : sets_) {
    const std::vector<std::vector<int>>& members = set.coordinates;
    std::size_t spare = 1;
    const auto gap = [&](std::size_t m) {
      return point(members[m][key]) - point(members[m - 1][key]);
    };
    for (std::size_t m = 2; m < members.size(); ++m) {
      if (gap(m) < gap(spare)) spare = m;
    }
    for (std::size_t host = 0; host < members.size(); ++host) {
      if (host == spare || host == spare - 1) continue;
      Eigen::VectorXd moved = point;
      moved(members[spare]) += point(members[host]) - point(members[spare - 1]);
      starts.conservativeResize(starts.rows() + 1, Eigen::NoChange);
      starts.bottomRows(1) = moved.transpose();
    }
  }
  return starts;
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
