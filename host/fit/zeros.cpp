#include "host/fit/zeros.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

/// One draw's search: secant steps, and bisection whenever one would leave the bracket.
struct Search {
  Bracket bracket;
  double last;
  double last_value;
  bool settled;

  /// Takes the function's value at the guess, and returns the length of the next step.
  double advance(double value, double least_step) {
    if (settled) return 0;
    auto& [low, guess, high] = bracket;
    (value < 0 ? low : high) = guess;
    const double secant = guess - value * (guess - last) / (value - last_value);
    const bool usable = std::isfinite(last_value) && secant >= low && secant <= high;
    last = std::exchange(guess, usable ? secant : std::midpoint(low, high));
    last_value = value;
    settled = std::abs(guess - last) <= least_step;
    return std::abs(guess - last);
  }
};

/// One end of each draw's bracket, and the function's value there.
struct Ends {
  ArrayXd x;
  ArrayXd values;
};

/// A narrow component whose location is uncertain may lie on either side of `end`. So where the
/// function lacks the `sign` it should have there, the end moves towards the guess: only a little
/// at first, since the narrower the component, the closer to it the zero lies.
Ends ends_at(double end, double guess, double sign, Index draws, const DrawsFunction& function) {
  Ends ends{ArrayXd::Constant(draws, end), {}};
  ends.values = function(ends.x);
  for (const double share : {0.02, 0.1, 0.5}) {
    if ((sign * ends.values > 0).all()) break;
    ends.x = (sign * ends.values > 0).select(ends.x, std::lerp(end, guess, share));
    ends.values = function(ends.x);
  }
  return ends;
}

}  // namespace

ArrayXd zeros(const Bracket& bracket, Index draws, const DrawsFunction& function) {
  const Ends low = ends_at(bracket.low, bracket.guess, -1, draws, function);
  const Ends high = ends_at(bracket.high, bracket.guess, 1, draws, function);
  std::vector<Search> searches;
  std::vector<Index> found;
  for (Index i = 0; i < draws; ++i) {
    const bool crosses = low.values(i) < 0 && high.values(i) > 0;
    searches.push_back({{low.x(i), bracket.guess, high.x(i)}, low.x(i), low.values(i), !crosses});
    if (crosses) found.push_back(i);
  }
  ArrayXd x = ArrayXd::Constant(draws, bracket.guess);
  for (int round = 0; round < 40 && !found.empty(); ++round) {
    const ArrayXd values = function(x);
    double longest = 0;
    for (const Index i : found) {
      longest =
          std::max(longest, searches[i].advance(values(i), 1e-7 * (bracket.high - bracket.low)));
      x(i) = searches[i].bracket.guess;
    }
    const ArrayXd current = x(found);
    if (round > 0 && longest <= std::sqrt((current - current.mean()).square().mean()) / 4) break;
  }
  return x(found);
}

}  // namespace kilochain
