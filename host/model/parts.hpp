// A distribution as a flat sum of parts, each of one family and with what a survey does to it.
#pragma once

#include <optional>
#include <vector>

#include "host/model/quadrature.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

/// What lets only some values through.
struct Sieve {
  Interval range;
  std::vector<Effect> selections{};

  bool passes_all() const { return range.is_everything() && selections.empty(); }
  Chance chance() const;
};

/// A value is drawn from the family, sieved, measured, and sieved again.
struct Part {
  const Family* family;
  std::vector<Expr> arguments;
  Expr log_weight;
  std::size_t component;  ///< of the outermost mixture
  Sieve of_true;
  std::optional<ErrorBars> errors;
  Sieve of_measured;  ///< passes all unless there are errors

  /// Whether errors only widen a normal, in which case `errors` holds zeros as they are.
  bool stays_normal() const;
  /// The same part if its values were measured exactly.
  Part exact() const;
  /// Lets through only this range of the values that come out.
  Part within(const Interval& range) const;

  /// Terms that add up to the density of measured values at x, where there are errors, before the
  /// weight and the last sieve. All are logarithms.
  std::vector<Expr> blurred_terms(Expr x) const;
  /// The log of the probability that a value comes through, before the weight.
  Expr log_survival() const;
};

struct Parts {
  std::vector<Part> parts;
  Expr log_normaliser;  ///< for the outermost sieves; the weights hold the others'
};

Parts parts_of(const Distribution& distribution);

/// The smallest interval that holds the values, when errors are left aside.
Interval extent_of(const Distribution& distribution);

/// log P(X <= x).
Expr log_cumulative(const Distribution& distribution, Expr x);

}  // namespace kilochain::model
