// A distribution whose arguments are all numbers, read from the text of a request.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "host/model/specification.hpp"

namespace kilochain::rejection {

/// Beyond these, squares and reciprocals overflow, so no density is evaluated there.
inline constexpr double largest_value = 1e150;
inline constexpr double least_positive_value = 1e-300;

/// The distribution, or a component that has some weight.
struct Part {
  const model::Family* family = nullptr;
  std::array<double, 3> arguments{};
  double weight = 1;  ///< before any truncation
  double low = 0;     ///< the ends of the support, which may be infinite
  double high = 0;
  double least = 0;  ///< the same, drawn in to where float64 can give the density
  double most = 0;
  std::vector<double> sample{};  ///< sorted, and the same in every run

  /// Of the sample.
  double quantile(double share) const;
  double spread() const { return quantile(0.75) - quantile(0.25); }
  bool has_infinite_variance() const;
};

struct Variate {
  model::Distribution distribution;
  std::vector<Part> parts{};
  bool discrete = false;
};

/// Builds it in the graph of `model`. `role` names it in messages. Throws InputError.
Variate read_variate(model::Specification& model, const std::string& role, const std::string& text);

}  // namespace kilochain::rejection
