// The distributions of the model language: their arguments, supports, densities and draws.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "host/model/graph.hpp"
#include "host/random.hpp"
#include "kernels/draws.hpp"

namespace kilochain::model {

/// A set of values, for a distribution's argument or for its outcome.
enum class Range : std::uint8_t {
  real,
  positive,
  not_negative,
  probability,     ///< [0, 1]
  open_unit,       ///< (0, 1)
  between,         ///< from the first argument to the second
  log_between,     ///< the same, sampled on a logarithmic scale
  above_first,     ///< greater than the first argument
  count,           ///< 0, 1, 2, ...
  binary,          ///< 0 or 1
  count_to_first,  ///< 0, 1, ..., the first argument
};

struct Argument {
  std::string_view name;
  Range range;
};

/// The log density is normaliser + shape / unit. A mixture works in bits, and asking for the shape
/// in that unit lets the normal fold the factor into constants that it has anyway.
struct LogDensity {
  Expr normaliser;
  Expr shape;
};

struct Family {
  std::string_view name;
  std::vector<Argument> arguments;
  Range support;
  LogDensity (*log_density)(Expr x, std::span<const Expr> arguments, double unit);
  kernels::Law law;
  int location = -1;          ///< the argument that shifts the distribution, if any
  int scale = -1;             ///< the argument that stretches it, if any
  bool of_logarithm = false;  ///< whether those two describe log(x)
  /// weight * density, where that is cheaper than its logarithm.
  Expr (*weighted_density)(Expr x, std::span<const Expr> arguments, Expr weight) = nullptr;
  /// In place of `law`, for a prior that the kernels never draw from.
  double (*own_draw)(std::span<const double> arguments, RandomEngine& random) = nullptr;

  /// NaN if the first argument is.
  double draw(std::span<const double> numbers, RandomEngine& random) const;
};

const std::vector<Family>& families();
const Family* find_family(std::string_view name);

/// 1 where `value` lies in the range, and 0 elsewhere.
Expr lies_in(Range range, Expr value, std::span<const Expr> arguments);

/// "positive", "between 0 and 1": completes "must be ...".
std::string_view describe(Range range);

constexpr bool is_discrete(Range range) { return range >= Range::count; }

/// The logarithm of a draw from gamma(shape, 1), exact for shapes so small that the draw
/// underflows.
double draw_log_gamma(double shape, RandomEngine& random);

}  // namespace kilochain::model
