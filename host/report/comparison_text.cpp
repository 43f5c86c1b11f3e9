// Writes each section of a comparison's readable summary.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/report/comparison.hpp"
#include "host/report/grid.hpp"
#include "host/report/numbers.hpp"
#include "host/report/text.hpp"

namespace kilochain {
namespace {

std::string fixed(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

/// The same decimals in every line, so that a column can be read downwards.
std::string fixed(const Uncertain& number, int decimals) {
  if (std::isnan(number.error)) return fixed(number.value, decimals);
  return fixed(number.value, decimals) + " ± " + fixed(number.error, decimals);
}

/// From the logarithm, since the odds themselves may be beyond a double.
std::string odds_text(double log_odds) {
  if (std::isnan(log_odds)) return "-";
  if (std::abs(log_odds) < 690) return fmt::format("{:.3g}", std::exp(log_odds));
  return fmt::format("1e{:+.0f}", log_odds * std::numbers::log10e);
}

std::string models_section(const Comparison& comparison) {
  const bool with_loo = comparison.models.front().fit.loo.has_value();
  Grid grid{{"model", "ln Z", "probability", "max ln L", "k", "AIC", "BIC"}};
  if (with_loo) grid[0].insert(grid[0].end(), {"elpd", "less the best"});
  for (const ComparedModel& model : comparison.models) {
    const Criteria& criteria = model.criteria;
    // Rounding to 0 or 1 would claim a certainty that no finite odds give.
    const double probability = std::clamp(model.probability, 1e-9, 1 - 1e-9);
    grid.push_back({model.name, fixed(model.log_evidence, 3),
                    comparison.resolved ? percent(probability) : "-",
                    fixed(criteria.max_log_likelihood, 3), std::to_string(criteria.free_parameters),
                    fixed(criteria.aic, 2), fixed(criteria.bic, 2)});
    if (with_loo)
      grid.back().insert(grid.back().end(),
                         {fixed(model.elpd, 1), fixed(model.elpd_difference, 1)});
  }
  return lay_out(grid, "<");
}

std::string jacobians_section(const Comparison& comparison) {
  std::string text;
  for (const ComparedModel& model : comparison.models) {
    if (model.log_jacobian == 0) continue;
    text += fmt::format(
        "{} observes a function of a column, so its figures include a log Jacobian of {:.3f}.\n",
        printable(model.name), model.log_jacobian);
  }
  return text;
}

std::string sequence_section(const Comparison& comparison) {
  const char* ending = comparison.interrupted ? "Interrupted: the comparison is incomplete.\n" : "";
  if (comparison.sequence.empty()) return ending;
  Grid grid{{"rows"}};
  for (const ComparedModel& model : comparison.models) grid[0].push_back("ln Z " + model.name);
  grid[0].insert(grid[0].end(), {"ln odds", "odds"});
  for (const SequentialStep& step : comparison.sequence) {
    grid.push_back({with_commas(step.rows)});
    for (const Uncertain& evidence : step.log_evidences)
      grid.back().push_back(fixed(evidence.value, 3));
    grid.back().insert(grid.back().end(),
                       {fixed(step.log_odds, 3), odds_text(step.log_odds.value)});
  }
  return fmt::format("The odds of {} against {} as rows are added:\n{}{}",
                     printable(comparison.models[comparison.leader].name),
                     printable(comparison.models[comparison.runner_up].name), lay_out(grid, ""),
                     ending);
}

}  // namespace

std::string comparison_verdict(const Comparison& comparison) {
  if (!comparison.resolved)
    return "UNRESOLVED: not every model has an evidence to rely on, so none is named the best.\n";
  return fmt::format(
      "{} is favoured over {} by {} to 1 (ln odds {}).\nOn Kass and Raftery's scale, that is {}.\n",
      printable(comparison.models[comparison.leader].name),
      printable(comparison.models[comparison.runner_up].name), odds_text(comparison.log_odds.value),
      fixed(comparison.log_odds, 3), comparison.verdict);
}

std::string text_of(const Comparison& comparison, const Table& table) {
  std::string text = rows_section(comparison.rows, table);
  for (const std::string& section :
       {models_section(comparison), jacobians_section(comparison), sequence_section(comparison),
        warnings_section(comparison.warnings), comparison_verdict(comparison)}) {
    if (!section.empty()) text.append("\n").append(section);
  }
  return text;
}

}  // namespace kilochain
