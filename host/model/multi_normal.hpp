// Several quantities observed together, from a multivariate normal or a mixture of them.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/model/covariance.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

inline constexpr std::string_view multi_normal_name = "multi_normal";

/// A multivariate normal, seen through independent normal errors. As the arguments of a
/// Distribution, its parts stand in this order.
struct MultiNormal {
  std::vector<Expr> means{};
  std::vector<Expr> sds{};
  std::vector<Expr> correlations{};
  /// The errors' variances, in two parts: what depends on parameters, and what the table fixes.
  std::vector<Expr> free_noise{};
  std::vector<Expr> fixed_noise{};
  std::vector<Expr> offsets{};  ///< by which true values exceed the measured ones, on average
  std::vector<Expr> values{};   ///< what is observed
  Expr log_kept{};              ///< of the share of the whole mixture that a truncation keeps

  static MultiNormal from(std::span<const Expr> arguments);
  std::vector<Expr> arguments() const;
  /// Errors included.
  Triangle observed_covariance() const;
  std::vector<Expr> observed_means() const;
};

/// Its `value` is the first quantity, and its distribution gives the density of them all.
struct JointObservation : Observation {
  /// The names go into those of the family's arguments, as in mean[radius].
  explicit JointObservation(std::span<const std::string> quantities);
  JointObservation(const JointObservation&) = delete;
  JointObservation& operator=(const JointObservation&) = delete;
  ~JointObservation() = default;

  /// One, unless the distribution is a mixture.
  std::span<const Distribution> components() const;
  /// A marginal ignores the limits on the other quantities.
  bool has_exact_marginal(std::size_t axis) const;

  Family family{};
  std::vector<Limits> limits;  ///< on each quantity

 private:
  std::deque<std::string> argument_names_;
};

}  // namespace kilochain::model
