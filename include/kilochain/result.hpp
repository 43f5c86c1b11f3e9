// What a fit returns.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "kilochain/predictions.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

/// The posterior of one number.
struct Estimate {
  double mean = 0;
  double sd = 0;
  std::array<double, quantile_percents.size()> quantiles{};
};

/// How well the draws pin an Estimate down. NaN where undefined, as for a constant.
struct Diagnostics {
  double mcse = 0;  ///< Monte Carlo standard error of the mean
  double ess_bulk = 0;
  double ess_tail = 0;
  double rhat = 0;  ///< rank-normalised, split and folded
  double nested_rhat = 0;
  /// The chance of so large a nested R-hat from chains that have forgotten their starts.
  double nested_p_value = 0;
};

/// The parts of a parameter's name: base, base[index], base[group] or base[index][group].
/// Parameters with one base are adjacent, by index and then by group.
struct NameParts {
  std::string base{};
  std::optional<int> index{};  ///< in a vector
  std::string grouping{};      ///< the column that defines the groups; empty if there are none
  std::string group{};         ///< a value of that column
};

struct Parameter {
  std::string name;
  bool derived = false;
  Estimate estimate;
  Diagnostics diagnostics;
  std::vector<double> draws;  ///< chain after chain
  NameParts parts{};
};

struct NamedEstimate {
  std::string name;
  Estimate estimate;
};

/// One component of the model's first mixture.
struct Component {
  std::string family;
  Estimate weight;
  std::vector<NamedEstimate> arguments;  ///< one that differs by row is taken at the mean row
  std::size_t rows = 0;                  ///< how many rows most probably belong to it
};

/// A place along a column, over the draws that have it.
struct Landmark {
  Estimate position;       ///< in the column's own units
  double probability = 0;  ///< the share of draws that have it
};

/// Where the most probable component changes.
struct Boundary : Landmark {
  int below = 0;  ///< the component on the side of the smaller values
  int above = 0;
};

/// How a mixture divides the range of one column. Both lists ascend.
struct Divisions {
  std::string column;
  std::vector<Boundary> boundaries;
  std::vector<Landmark> density_minima;  ///< of the density of the observed expression
};

/// A separate peak of the posterior, other than a relabelling.
struct Mode {
  double weight = 0;
  std::vector<double> means;  ///< of each of Result::parameters, within the mode
};

struct BlankColumn {
  std::string name;
  std::size_t rows = 0;
};

struct Rows {
  std::vector<std::size_t> used;  ///< indices into the table, ascending
  std::size_t skipped = 0;
  std::vector<BlankColumn> blanks;  ///< why rows were skipped; a row may count in several
  /// For a mixture, [used row * components + component]; otherwise empty.
  std::vector<float> probabilities;
  /// For a mixture, each used row's most probable component.
  std::vector<std::uint8_t> component;
  Preparation preparation = {};  ///< the table's
  std::vector<std::size_t> original =
      {};  ///< Table::original_row of each of `used`, if that differs

  /// The used rows as outputs number them: by their place in the table as it was read or built.
  const std::vector<std::size_t>& numbers() const { return original.empty() ? used : original; }
  /// Sets `skipped`, `preparation` and `original`, once `used` is known.
  void account_for(const Table& table) {
    skipped = table.row_count() - used.size();
    preparation = table.preparation();
    original = table.is_subset() ? used : std::vector<std::size_t>();
    for (std::size_t& row : original) row = table.original_row(row);
  }
};

struct Sampling {
  std::string device;     ///< "cpu" or "cuda"
  std::string precision;  ///< of the row loop: "float32" or "float64"
  int rows_summed = 0;    ///< in each evaluation, after merging equal rows or condensing a column
  std::uint64_t seed = 0;
  int chains = 0;
  int draws_per_chain = 0;
  std::int64_t divergences = 0;
  std::int64_t evaluations = 0;  ///< gradients of the log density, search and warm-up included
  int leapfrog_steps = 0;
  double hmc_acceptance = 0;
  double jump_acceptance = 0;
  std::string sampler{};                  ///< the one that ran, from `sampler_names`
  std::vector<std::uint8_t> diverging{};  ///< 1 for a draw after a divergence; chain after chain
};

/// The natural logarithm of the model's marginal likelihood.
struct LogEvidence {
  std::optional<double> value;  ///< nothing if it is unresolved
  double error = 0;             ///< one standard error
  std::string method;
};

/// A number and its standard error. Both are NaN if it is not known.
struct Uncertain {
  double value = std::numeric_limits<double>::quiet_NaN();
  double error = std::numeric_limits<double>::quiet_NaN();
};

/// Penalised maximum likelihoods, on the scale of -2 ln L. NaN if the likelihood has no maximum.
struct Criteria {
  double max_log_likelihood = 0;
  int free_parameters = 0;
  double aic = 0;
  double bic = 0;
};

struct InfluentialRow {
  std::size_t row = 0;  ///< an index into the table
  double pareto_k = 0;
};

/// Leave-one-out cross-validation, by Pareto-smoothed importance sampling.
struct Loo {
  Uncertain elpd;    ///< the sum of `pointwise`, with the error that the rows' scatter implies
  double p_loo = 0;  ///< the effective number of parameters
  std::vector<double> pointwise;  ///< each used row's log density, given all the others
  int draws = 0;
  double k_limit = 0;        ///< the largest Pareto k at which a row's estimate is reliable
  std::size_t good = 0;      ///< rows with k up to that limit
  std::size_t bad = 0;       ///< above it, and up to 1
  std::size_t very_bad = 0;  ///< above 1
  std::vector<InfluentialRow> worst;  ///< a few, largest k first
};

struct Seconds {
  double compile = 0;
  double inference = 0;
};

struct Result {
  std::vector<Parameter> parameters;        ///< in the model's order
  std::vector<Component> components;        ///< empty unless the model observes a mixture
  std::vector<Mode> modes;                  ///< heaviest first; empty unless there are several
  std::optional<LogEvidence> log_evidence;  ///< nothing if it was not asked for
  std::optional<Criteria> criteria;         ///< likewise
  std::optional<Loo> loo;                   ///< likewise
  /// Nothing unless a mixture, the same for every row, observes an invertible function of a column.
  std::optional<Divisions> divisions;
  Rows rows;
  Predictions predictions;  ///< what Options::predict asks for
  bool relabelled = false;  ///< whether parameters were permuted to one labelling of the mixture
  bool converged = false;
  bool interrupted = false;           ///< stopped by the caller; the draws are real but too few
  std::vector<std::string> warnings;  ///< whole sentences; they say why if not converged
  Sampling sampling;
  Seconds seconds;
  bool out_of_time = false;  ///< whether it was Options::max_time that interrupted it
};

}  // namespace kilochain
