// Choosing among models of one table.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kilochain/fit.hpp"

namespace kilochain {

struct CompareOptions {
  Options fit;              ///< for every model; `criteria` is always on
  bool sequential = false;  ///< whether to weigh the models on the first rows too
};

/// All but `fit` include the Jacobian, so they can be set beside another model's. NaN if unknown.
struct ComparedModel {
  std::string name;  ///< the stem of ModelText::name, or more of it where stems are alike
  Result fit;
  double log_jacobian = 0;  ///< from what the model observes to the table's columns
  Uncertain log_evidence;
  double probability = 0;  ///< if the models were equally probable beforehand
  Criteria criteria;
  Uncertain elpd;             ///< if Options::loo is set
  Uncertain elpd_difference;  ///< from the highest; the error is that of the rows' differences
};

/// The comparison on the first rows alone.
struct SequentialStep {
  std::size_t rows = 0;
  std::vector<Uncertain> log_evidences;  ///< of each model
  Uncertain log_odds;                    ///< of Comparison::leader against Comparison::runner_up
};

struct Comparison {
  std::vector<ComparedModel> models;  ///< in the order given
  Rows rows;                          ///< those that every model can use
  /// Whether every fit converged and has an evidence. If not, there is no winner: the odds and
  /// probabilities are NaN, and `leader` and `runner_up` are just the first two models.
  bool resolved = false;
  std::size_t leader = 0;
  std::size_t runner_up = 1;
  Uncertain log_odds;   ///< of the one against the other
  std::string verdict;  ///< by `strength_of_evidence`
  std::vector<SequentialStep> sequence;
  /// Stopped, so that `sequence` is cut short or, if out of time, the last models have no draws.
  bool interrupted = false;
  std::vector<std::string> warnings;
  bool out_of_time = false;  ///< whether it was Options::max_time that interrupted it
};

/// Fits two or more models to the rows that all can use. Throws InputError, before any fit, if they
/// do not describe the same data, and Interrupted if the caller stops one of the main fits.
Comparison compare(const Table& table, std::span<const ModelText> models,
                   const CompareOptions& options = {});

/// The scale of Kass and Raftery (1995), whose steps are at 2 ln odds = 2, 6 and 10: "not worth
/// more than a bare mention", "positive", "strong" or "very strong". NaN is "unresolved".
std::string_view strength_of_evidence(double log_odds);

}  // namespace kilochain
