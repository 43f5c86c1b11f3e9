// Finds which components of a mixture can trade places without changing the likelihood.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "host/model/interpreter.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

/// The values of each unknown, for a set of draws.
using ParameterValues = std::vector<Values>;

/// A parameter that sets the shares of two components, and its value after they swap.
struct Flip {
  enum class Kind : std::uint8_t { one_minus, negative, reciprocal };
  int unknown;
  Kind kind;
};

/// Components of a mixture, or orbits, that may be put in any order.
struct Exchange {
  std::vector<int> components;
  std::vector<std::vector<int>> unknowns;  ///< [member][slot]: the parameters that go with each
  std::optional<Flip> flip;                ///< for two members only

  /// In one draw, gives each member m what member source[m] had.
  void permute(ParameterValues& values, Eigen::Index draw, std::span<const int> source) const;
  /// In every draw.
  void swap(ParameterValues& values, int a, int b) const;
};

struct MixtureExchanges {
  const Distribution* mixture;
  std::vector<Exchange> exchanges;
};

struct Symmetries {
  std::vector<Exchange> reported;
  /// Of later observations' mixtures, of those within others, and of those that are priors.
  std::vector<MixtureExchanges> unreported;
  std::vector<Exchange> orbits;  ///< fitted orbits stand in the place of components

  std::vector<Exchange> of_mixtures() const;
  std::vector<Exchange> all() const;
};

/// Proposes exchanges from the structure of the components, and keeps those that hold numerically.
Symmetries find_symmetries(const Specification& model, const Selection& selection,
                           Interpreter& constants);

/// The members' parameters, without any flip's.
std::set<int> exchanged_unknowns(const std::vector<Exchange>& exchanges);

/// An interpreter in which the model's parameters have these values.
Interpreter with_parameters(const Specification& model, Interpreter& constants,
                            const ParameterValues& values);

/// Equal to rounding error, or NaN in the same places.
bool agree(const Values& a, const Values& b);

}  // namespace kilochain::model
