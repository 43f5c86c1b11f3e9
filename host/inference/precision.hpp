// Chooses the cheapest way to sum over rows that is accurate enough on this model and table.
#pragma once

#include "host/inference/population.hpp"

namespace kilochain {

struct Precision {
  Extent extent = Extent::all_rows;
  bool single = false;
  bool needs_gradients =
      false;          ///< to correct for rounding, even where the sampler has no use for them
  double offset = 0;  ///< the mean of its log density, less the exact one

  bool is_exact() const { return extent == Extent::all_rows && !single; }
};

/// Compares ways of summing with float64 over all of an extent's rows, at points of the posterior.
class PrecisionCheck {
 public:
  PrecisionCheck(Target& target, Extent exact, Points points);

  /// Whether the way adds less noise to the log density than this. Sets its offset.
  bool passes(Precision& way, double tolerance = 0.01) const;
  /// A gradient holds higher powers of a scale than its density does, so it can leave the range of
  /// float32 alone. A stand-in for the rows is enough to show that.
  bool keeps_gradients_in_single() const;
  Precision cheapest() const;

 private:
  /// Points that no density gives any weight do not matter.
  Eigen::ArrayX<bool> matters(const Eigen::ArrayXd& heights) const;

  Target& target_;
  Points points_;
  Eigen::ArrayXd heights_;
};

}  // namespace kilochain
