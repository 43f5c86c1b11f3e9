// What a fit says of the data themselves: simulated tables, each row's label, and curves to plot.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace kilochain {

/// The levels of Estimate::quantiles and FittedDensity::quantiles, in per cent.
inline constexpr std::array<double, 5> quantile_percents{2.5, 16, 50, 84, 97.5};

/// Asks for as many draws as the run has kept.
inline constexpr int every_draw = std::numeric_limits<int>::max();

/// Nothing is computed unless it is asked for. A request too large for memory is an InputError.
/// Counts of posterior draws are over all chains: each chain gives an equal share, rounded up,
/// from its first draw on, or all that it has.
struct PredictionOptions {
  bool observed = false;  ///< whether to list what is observed; any other request does so too
  int labels = 0;         ///< posterior draws of each row's component, in every observed mixture
  int posterior = 0;      ///< posterior predictive draws
  int prior = 0;          ///< draws of the parameters from the prior, each with its predictive draw
  bool figures = false;   ///< whether to find the densities and curves that a page shows
};

/// The density of an observed quantity, averaged over the rows where it differs between them.
struct FittedDensity {
  std::vector<double> x;     ///< ascending, a little beyond the data; whole numbers if discrete
  std::vector<double> mean;  ///< over the posterior; a probability mass if discrete
  /// At each x, so that [1] and [3] bound the 68% band, and [0] and [4] the 95% band.
  std::array<std::vector<double>, quantile_percents.size()> quantiles;
  /// For a mixture, each component's part of `mean`. The first mixture's are Result::components.
  std::vector<std::vector<double>> components;
};

/// The left side of an `observe` statement, or one element of it. "Row" means used row.
struct Observed {
  std::string name;       ///< as the model writes it, such as "log(radius)", less backticks; unique
  bool per_row = true;    ///< otherwise there is one value in all, which counts as one row
  bool discrete = false;  ///< whether the values are counts
  int components = 0;     ///< 0 unless it is a mixture
  std::vector<double> values;  ///< [row]
  /// [row]: what each adds to a histogram: its weight, or 0 if it is a limit. Empty if all add 1.
  std::vector<double> counts{};
  /// [chain][draw][row]: the component, as numbered by the same draw of Parameter::draws.
  std::vector<std::uint8_t> labels;
  std::vector<double> posterior_predictive;  ///< [chain][draw][row]
  /// [draw][row]. NaN where the prior gives the distribution an argument that it does not allow.
  std::vector<double> prior_predictive;
  std::optional<FittedDensity> density;
};

/// The exact posterior of a model with two parameters, in their own units.
struct PosteriorGrid {
  std::array<std::size_t, 2> parameters{};  ///< those along x and y, in Result::parameters
  std::vector<double> x;                    ///< the centres of equal cells
  std::vector<double> y;
  std::vector<double> density;  ///< [y][x]; it integrates to 1 over the cells
};

/// An orbit's rows, less all else in the likeliest draw, against the phase from conjunction.
struct FoldedOrbit {
  double period = 0;            ///< of that draw
  double probability = 0;       ///< the share of the draws whose period keeps in step with it
  std::vector<double> phase{};  ///< from -0.5 to 0.5, for at most 5,000 rows
  std::vector<double> velocity{};
  std::vector<double> error{};
  std::vector<int> group{};  ///< in the model's first grouping
  std::vector<std::string> group_labels{};
  std::vector<double> curve_phase{};
  std::array<std::vector<double>, quantile_percents.size()> curve{};  ///< over the draws in step
};

/// The gain in log likelihood from a sinusoid, at the highest point of each stretch of periods.
struct Periodogram {
  std::vector<double> period{};
  std::vector<double> gain{};
  double false_alarm_gain = 0;  ///< what white noise passes once in 100 times
};

/// At most 2,000 rows' values of one quantity, with the ends of their error bars.
struct RegressionAxis {
  std::string name{};
  bool logarithmic = false;  ///< whether the values lie more evenly on such an axis
  std::vector<double> values{};
  std::vector<double> low{};
  std::vector<double> high{};
};

/// The first observed quantity against the one column, or latent value, that its centre follows.
struct Regression {
  RegressionAxis x{};
  RegressionAxis y{};
  std::vector<int> limits{};  ///< [row]: 1 for an upper limit, -1 for a lower one, otherwise 0
  std::vector<double> curve_x{};
  /// Of the distribution's median, or of the mean of a count.
  std::array<std::vector<double>, quantile_percents.size()> curve{};
  /// One scale below and above it. Empty unless the scale is fitted, and is a function of x alone.
  std::array<std::vector<double>, 2> scatter{};
};

struct Predictions {
  std::vector<Observed> observed;  ///< in the model's order
  int label_draws_per_chain = 0;
  int posterior_draws_per_chain = 0;
  int prior_draws = 0;  ///< independent, so one chain
  /// [parameter][draw], for each of Result::parameters. These are not relabelled.
  std::vector<std::vector<double>> prior;
  std::optional<PosteriorGrid> grid;
  std::vector<FoldedOrbit> orbits;
  std::optional<Periodogram> residual_periodogram;
  std::optional<Regression> regression;
};

}  // namespace kilochain
