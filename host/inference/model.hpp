// What inference needs of a model besides its density: the second half of the waist.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <string>
#include <vector>

#include "host/random.hpp"

namespace kilochain {

/// Positions in unconstrained coordinates, one to a row.
using Points = Eigen::MatrixXd;

/// Mixture components, or orbits, whose coordinates can be permuted without changing the
/// likelihood.
struct ExchangeableSet {
  std::vector<std::vector<int>> coordinates;  ///< [member][slot]
  int negated = -1;  ///< for two members, a coordinate that changes sign when they swap
  int period = -1;   ///< for orbits, the slot to order them by
};

/// Consecutive coordinates that do not affect one another's likelihood gradients.
struct CoordinateRange {
  int first;
  int size;
};

/// How near a model is to a generalised linear one with log-concave priors.
enum class Linearity : std::uint8_t {
  none,
  multilevel,  ///< some coefficients have a normal prior with unknown arguments
  one_way,     ///< the same, and the predictor holds one parameter alone
  noisy,       ///< the rows have an unknown scale
  concave,     ///< so the posterior has one peak
};

class Model {
 public:
  virtual ~Model() = default;

  virtual int dimension() const = 0;
  /// How many coordinates come before the first that belongs to a group or a row.
  virtual int shared_dimension() const = 0;
  /// One range for each parameter of the grouping that comes last, which has the most coordinates.
  virtual std::vector<CoordinateRange> last_grouping() const = 0;
  virtual Linearity linearity() const = 0;
  virtual Points prior_draws(int count, RandomEngine& random) = 0;
  /// Prior draws with their locations moved onto data points, and their scales to match the data.
  virtual Points starts_at_data(int count, RandomEngine& random) = 0;
  /// If so, `starts_beside` does better than any number of other starts.
  virtual bool has_periods() const = 0;
  /// The coordinates that belong to each orbit alone.
  virtual std::vector<std::vector<int>> orbit_coordinates() const = 0;
  /// How often each orbit goes round within the data: a row for each point.
  virtual Eigen::ArrayXXd orbit_cycles(const Points& points) = 0;
  /// Starts that keep most of a good point, and try other periods for the rest: `each` for each
  /// orbit.
  virtual Points starts_beside(const Eigen::VectorXd& point, int each, RandomEngine& random) = 0;
  virtual Eigen::VectorXd log_prior(const Points& points) = 0;

  virtual std::vector<ExchangeableSet> exchangeable_sets() = 0;
  /// The point with each pair of members swapped that can trade values but not coordinates, as far
  /// as their priors' bounds allow.
  virtual Points unfolded_swaps(const Eigen::VectorXd& point, RandomEngine& random) = 0;

  /// For each point, the cause if a component there is shrinking without limit onto one value of
  /// the data, and otherwise "". Such a point is an artefact of rounding, and no part of the
  /// target.
  virtual std::vector<std::string> collapses(const Points& points) = 0;

  /// The coordinates whose meaning `anchor` adapts to the data.
  virtual std::vector<CoordinateRange> anchored_ranges() const = 0;
  /// Takes the log likelihood's slope and curvature along each coordinate at a point. This changes
  /// the coordinates, so earlier points lose their meaning.
  virtual void anchor(const Eigen::VectorXd& point, const Eigen::VectorXd& slope,
                      const Eigen::VectorXd& curvature) = 0;

  /// What the density reads as RowSet::constants. `anchor` changes them.
  virtual std::vector<double> density_constants() = 0;

  /// Throws InputError with the statement and row that leave these points no likelihood.
  [[noreturn]] virtual void explain_zero_likelihood(const Points& points) = 0;
};

}  // namespace kilochain
