#include "host/fit/matching.hpp"

#include <algorithm>
#include <numeric>

namespace kilochain {
namespace {

using Eigen::Index;

/// Labels this many sds apart are never mistaken, and at half of that seldom.
constexpr double clear_cut = 6;
constexpr Index trial_draws = 512;
/// Sorting by any feature narrows it, even if the components are alike in it. So another feature
/// than the first must leave the labels' variances smaller by this, in the logarithm.
constexpr double worthwhile_narrowing = 0.3;

/// Moves the features themselves as it swaps labels, so that each pass reads whole columns.
class Matcher {
 public:
  explicit Matcher(Features features)
      : features_(std::move(features)),
        draws_(features_[0].rows()),
        members_(features_[0].cols()),
        source_(own_labels(draws_, members_)),
        centre_(std::ssize(features_), members_),
        precision_(centre_) {}

  /// Swaps labels until the draws agree with their pivot. The result depends on the order before.
  void settle() {
    for (int pass = 0; pass < 10 && improve() > draws_ / 1000; ++pass) update_pivot();
  }

  /// The labels' log variances, summed over the features: what `settle` lowers.
  double looseness() const { return -precision_.log().sum() / static_cast<double>(members_); }

  Assignment in_order_of_first_feature() const {
    std::vector<Index> order(members_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index label) { return centre_(0, label); });
    return source_(Eigen::all, order);
  }

  /// Returns how many standard deviations apart that leaves the closest labels.
  double sort_by(Index feature) {
    const Eigen::ArrayXXd& keys = features_[feature];
    for (Index label = 1; label < members_; ++label) {
      for (Index b = label; b > 0 && swap_where(keys.col(b - 1) - keys.col(b), b - 1, b) > 0;) --b;
    }
    update_pivot();
    const Index gaps = members_ - 1;
    const Eigen::ArrayXd centre = centre_.row(feature);
    const Eigen::ArrayXd variance = precision_.row(feature).inverse();
    return ((centre.tail(gaps) - centre.head(gaps)) /
            (variance.tail(gaps) + variance.head(gaps)).sqrt())
        .minCoeff();
  }

 private:
  /// Swaps labels a and b in the draws where `gain` is positive. Returns how many there were.
  Index swap_where(const Eigen::ArrayXd& gain, Index a, Index b) {
    Index swaps = 0;
    if (!(gain.maxCoeff() > 0)) return swaps;
    for (Index draw = 0; draw < draws_; ++draw) {
      if (!(gain(draw) > 0)) continue;
      std::swap(source_(draw, a), source_(draw, b));
      for (Eigen::ArrayXXd& feature : features_) std::swap(feature(draw, a), feature(draw, b));
      ++swaps;
    }
    return swaps;
  }

  void update_pivot() {
    for (Index f = 0; f < centre_.rows(); ++f) {
      for (Index label = 0; label < members_; ++label) {
        const auto x = features_[f].col(label);
        centre_(f, label) = x.mean();
        precision_(f, label) = 1 / std::max((x - centre_(f, label)).square().mean(), 1e-300);
      }
    }
  }

  /// Swaps pairs of labels wherever that brings a draw nearer the pivot. Returns how often.
  Index improve() {
    Index swaps = 0;
    for (Index a = 0; a < members_; ++a) {
      for (Index b = a + 1; b < members_; ++b) {
        Eigen::ArrayXd gain = Eigen::ArrayXd::Zero(draws_);
        for (Index f = 0; f < centre_.rows(); ++f) {
          const auto cost = [&](Index member, Index label) {
            return (features_[f].col(member) - centre_(f, label)).square() * precision_(f, label);
          };
          gain += cost(a, a) + cost(b, b) - cost(a, b) - cost(b, a);
        }
        swaps += swap_where(gain, a, b);
      }
    }
    return swaps;
  }

  Features features_;
  Index draws_;
  Index members_;
  Assignment source_;
  Eigen::ArrayXXd centre_;  ///< [feature][label]
  Eigen::ArrayXXd precision_;
};

/// The feature to sort by first, as tried on a few of the draws.
Index best_start(const Features& features) {
  const Index draws = features[0].rows();
  const Index count = std::min(draws, trial_draws);
  const auto chosen = Eigen::ArrayXi::LinSpaced(count, 0, static_cast<int>(draws) - 1).eval();
  Features few;
  for (const Eigen::ArrayXXd& feature : features) few.emplace_back(feature(chosen, Eigen::all));
  std::vector<double> scores;
  for (Index f = 0; f < std::ssize(features); ++f) {
    Matcher trial(few);
    if (trial.sort_by(f) > clear_cut / 2) return f;
    trial.settle();
    scores.push_back(trial.looseness() + (f > 0 ? worthwhile_narrowing : 0));
  }
  return std::ranges::min_element(scores) - scores.begin();
}

}  // namespace

Assignment own_labels(Index draws, Index components) {
  Assignment labels(draws, components);
  for (Index k = 0; k < components; ++k) labels.col(k).setConstant(static_cast<int>(k));
  return labels;
}

std::optional<Assignment> clear_order(Eigen::ArrayXXd feature) {
  Features only;
  only.push_back(std::move(feature));
  Matcher matcher(std::move(only));
  if (!(matcher.sort_by(0) > clear_cut)) return std::nullopt;
  return matcher.in_order_of_first_feature();
}

Assignment match_to_pivot(Features features) {
  const Index start = best_start(features);
  Matcher matcher(std::move(features));
  matcher.sort_by(start);
  matcher.settle();
  return matcher.in_order_of_first_feature();
}

}  // namespace kilochain
