// Streams the pointwise likelihoods through the interpreter, and reweights each row's draws.
#include "host/criteria/loo.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "host/criteria/pareto.hpp"
#include "host/criteria/spread_draws.hpp"
#include "host/model/integral.hpp"
#include "host/model/tiled_nodes.hpp"

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using model::Expr;
using model::Values;

/// Few enough that a node's values stay in the cache.
constexpr Index chunk_rows = 8;
constexpr std::size_t worst_rows_listed = 5;

/// One row of n moves the posterior by about 1 / sqrt(n), so long tables need fewer draws.
Index draws_for(Index rows) { return std::clamp<Index>(20'000'000 / rows, 1000, 16'000); }

/// On a table this long, a few draws first settle the rows that they show to have little sway.
constexpr Index least_screened_rows = 100'000;
constexpr Index screening_draws = 128;
constexpr double most_quiet_range = 0.25;
/// On a shorter one, every row's Pareto k is found, however little its sway.
constexpr Index least_quiet_rows = 1000;

/// The log likelihood of all that is observed in one copy of a row.
std::optional<Expr> row_term(const model::TableModel& model) {
  const model::Specification& specification = model.specification();
  std::vector<Expr> terms;
  for (std::size_t i = 0; i < specification.observations.size(); ++i) {
    if (specification.observations[i].domain() != model::per_row) continue;
    const Expr own = model.posterior().pointwise[i];
    terms.push_back(specification.graph->make(
        model::Op::gather,
        {specification.row_weight() ? own : specification.observations[i].weighted(own)}));
  }
  return terms.empty() ? std::nullopt : std::optional(reduce(model::Op::add, terms));
}

struct RowScore {
  double left_out;  ///< ln p(row | the other rows)
  double left_in;   ///< ln p(row | all rows)
  double pareto_k;
};

/// Dividing the posterior by the row's likelihood leaves the posterior without the row.
RowScore score_row(const ArrayXd& log_likelihood, double weight) {
  if (!log_likelihood.allFinite())
    return {std::nan(""), std::nan(""), std::numeric_limits<double>::infinity()};
  ArrayXd log_weights = -std::min(weight, 1.0) * log_likelihood;
  const double k = smooth_log_ratios(log_weights);
  const auto log_total = [](const ArrayXd& terms) {
    const double peak = terms.maxCoeff();
    return peak + std::log((terms - peak).exp().sum());
  };
  return {weight * (log_total(log_weights + log_likelihood) - log_total(log_weights)),
          weight * (log_total(log_likelihood) - std::log(static_cast<double>(log_weights.size()))),
          k};
}

/// If l varies little, ln E exp(a l) = a mean + a^2 variance / 2, and the ratios have no tail.
std::optional<RowScore> score_quiet_row(const Eigen::Ref<const ArrayXd>& log_likelihood,
                                        double weight) {
  const double mean = log_likelihood.mean();
  if (!std::isfinite(mean) ||
      log_likelihood.maxCoeff() - log_likelihood.minCoeff() > most_quiet_range)
    return std::nullopt;
  const double variance =
      (log_likelihood - mean).square().sum() / static_cast<double>(log_likelihood.size() - 1);
  return RowScore{weight * (mean + (0.5 - std::min(weight, 1.0)) * variance),
                  weight * (mean + variance / 2), 0};
}

/// Fills in the scores that `score` gives on these draws, and returns the rows that have none.
template <class Score>
std::vector<int> score_rows(model::TableModel& model, Expr term, const Points& points,
                            std::vector<int> rows, const Score& score, const Target& target,
                            std::vector<RowScore>& scores) {
  constexpr int scored = -1;
  const model::Selection& selection = model.selection();
  const model::TiledNodes tiled(selection, model.at(points), {term});
  const Index count = std::ssize(rows);
  const Index chunk = chunk_rows * std::max<Index>(1, 1000 / points.rows());
  std::atomic<Index> done = 0;
  tbb::parallel_for(Index{0}, count, chunk, [&](Index first) {
    const std::span part = std::span(rows).subspan(first, std::min(chunk, count - first));
    const Values values = std::move(tiled({0, points.rows(), {part.begin(), part.end()}})[0]);
    for (Index i = 0; i < values.cols(); ++i) {
      const std::optional<RowScore> found =
          score(values.col(i), selection.weights.empty() ? 1 : selection.weights[part[i]]);
      if (found) scores[std::exchange(part[i], scored)] = *found;
    }
    target.report_or_stop("weighing",
                          static_cast<double>(done += values.cols()) / static_cast<double>(count));
  });
  std::erase(rows, scored);
  return rows;
}

Loo summarise(const std::vector<RowScore>& scores, const model::Selection& selection, Index draws) {
  Loo loo;
  loo.draws = static_cast<int>(draws);
  loo.pointwise.reserve(scores.size());
  loo.k_limit = pareto_k_limit(draws);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const auto& [left_out, left_in, k] = scores[i];
    loo.pointwise.push_back(left_out);
    loo.p_loo += left_in - left_out;
    ++(k <= loo.k_limit ? loo.good : k <= 1 ? loo.bad : loo.very_bad);
    const auto place =
        std::ranges::upper_bound(loo.worst, k, std::greater(), &InfluentialRow::pareto_k);
    loo.worst.insert(place, {selection.rows[i], k});
    if (loo.worst.size() > worst_rows_listed) loo.worst.pop_back();
  }
  loo.elpd = sum_over_rows(Eigen::Map<const ArrayXd>(loo.pointwise.data(), std::ssize(scores)),
                           selection.weights);
  return loo;
}

}  // namespace

std::optional<Loo> cross_validate(const SampledPosterior& posterior, model::TableModel& model,
                                  std::vector<std::string>& cautions) {
  const std::optional<Expr> term = row_term(model);
  if (!term) {
    cautions.emplace_back("The model observes nothing row by row, so no row can be left out.");
    return std::nullopt;
  }
  const model::Selection& selection = model.selection();
  const Index rows = selection.size(model::per_row);
  const Points points = spread_draws(posterior, draws_for(rows * model::cost_of(*term)));
  std::vector<RowScore> scores(rows);
  std::vector<int> unscored = model::run_of_rows(0, rows);
  if (rows >= least_screened_rows) {
    unscored = score_rows(model, *term, spread_draws(posterior, screening_draws),
                          std::move(unscored), score_quiet_row, posterior.target, scores);
  }
  const auto score = [&](const Eigen::Ref<const ArrayXd>& log_likelihood, double weight) {
    const auto quiet =
        rows >= least_quiet_rows ? score_quiet_row(log_likelihood, weight) : std::nullopt;
    return quiet ? *quiet : score_row(log_likelihood, weight);
  };
  score_rows(model, *term, points, std::move(unscored), score, posterior.target, scores);
  Loo loo = summarise(scores, selection, points.rows());
  if (loo.good < loo.pointwise.size()) {
    cautions.push_back(fmt::format(
        "The leave-one-out estimate is unreliable, and probably too high: Pareto k is over {:.2f} "
        "in "
        "{} of {} rows, which sway the posterior too much. The worst is at {}.",
        loo.k_limit, loo.bad + loo.very_bad, rows, selection.table->place(loo.worst.front().row)));
  }
  return loo;
}

Uncertain sum_over_rows(const ArrayXd& terms, const std::vector<double>& weights) {
  ArrayXd copies = ArrayXd::Ones(terms.size());
  std::ranges::copy(weights, copies.begin());
  const double n = copies.sum();
  return {terms.sum(),
          std::sqrt((copies * (terms / copies - terms.sum() / n).square()).sum() * n / (n - 1))};
}

}  // namespace kilochain
