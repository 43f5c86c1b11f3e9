// Writes each section of the readable summary.
#include "host/report/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "host/report/grid.hpp"
#include "host/report/numbers.hpp"
#include "host/report/table_report.hpp"

namespace kilochain {
namespace {

/// More columns than this would not fit a terminal. The JSON lists every mode.
constexpr std::size_t most_modes_shown = 6;

std::string ess_text(double ess) {
  return std::isfinite(ess) ? with_commas(static_cast<std::uint64_t>(std::max(ess, 0.0))) : "-";
}

std::string rhat_text(double rhat) {
  if (std::isnan(rhat)) return "-";
  return rhat < 100 ? fmt::format("{:.3f}", rhat) : ">100";
}

/// Heavy tails inflate the sd, whose digits would then round the quantiles away.
Digits quantile_digits(const Estimate& estimate) {
  const auto& [lowest, low, median, high, highest] = estimate.quantiles;
  const double spread = high / 2 - low / 2;
  if (spread > 0 && spread < estimate.sd / 4) return {median, spread};
  return {estimate.mean, estimate.sd};
}

std::vector<std::string> parameter_line(const Parameter& parameter) {
  const Estimate& estimate = parameter.estimate;
  const Diagnostics& diagnostics = parameter.diagnostics;
  const Digits moment(estimate.mean, estimate.sd);
  const Digits quantile = quantile_digits(estimate);
  return {parameter.name,
          moment(estimate.mean),
          moment(estimate.sd),
          quantile(estimate.quantiles.front()),
          quantile(estimate.quantiles[quantile_percents.size() / 2]),
          quantile(estimate.quantiles.back()),
          ess_text(diagnostics.ess_bulk),
          ess_text(diagnostics.ess_tail),
          rhat_text(diagnostics.rhat)};
}

/// One line for a parameter that has a value for each of many groups.
std::vector<std::string> groups_line(std::span<const Parameter> groups) {
  std::vector<double> means;
  std::vector<double> sds;
  double ess = std::numeric_limits<double>::infinity();
  double rhat = 0;
  for (const Parameter& group : groups) {
    means.push_back(group.estimate.mean);
    sds.push_back(group.estimate.sd);
    ess = std::fmin(ess, group.diagnostics.ess_bulk);
    rhat = std::fmax(rhat, group.diagnostics.rhat);
  }
  for (std::vector<double>* values : {&means, &sds}) {
    std::ranges::sort(
        *values, [](double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); });
  }
  const std::size_t middle = groups.size() / 2;
  const Digits digits(means[middle], sds[middle]);
  return {fmt::format("{}[{}]", groups[0].parts.base, groups[0].parts.grouping),
          std::to_string(groups.size()),
          digits(means.front()),
          digits(means[middle]),
          digits(means.back()),
          digits(sds[middle]),
          ess_text(ess),
          rhat_text(rhat)};
}

std::string parameters_section(const std::vector<Parameter>& parameters) {
  constexpr std::ptrdiff_t most_groups_listed = 30;
  Grid many{{"by group", "values", "least mean", "median", "greatest", "median sd", "least ESS",
             "worst R-hat"}};
  Grid grid{
      {"parameter", "mean", "sd", "2.5%", "median", "97.5%", "bulk ESS", "tail ESS", "R-hat"}};
  for (auto first = parameters.begin(); first != parameters.end();) {
    const auto last = std::find_if(first + 1, parameters.end(), [&](const Parameter& next) {
      return next.parts.grouping.empty() || next.parts.base != first->parts.base ||
             next.parts.index != first->parts.index;
    });
    if (last - first > most_groups_listed) {
      many.push_back(groups_line({first, last}));
    } else {
      std::transform(first, last, std::back_inserter(grid), parameter_line);
    }
    first = last;
  }
  if (many.size() == 1) return lay_out(grid, "<");
  return (grid.size() > 1 ? lay_out(grid, "<") + "\n" : "") + lay_out(many, "<") +
         "--json and --out give each group's own summary.\n";
}

/// A line for each argument of the components, which all have the same ones.
std::string arguments_section(const std::vector<Component>& components) {
  Grid grid{{"component"}};
  for (const NamedEstimate& argument : components[0].arguments) grid.push_back({argument.name});
  for (std::size_t index = 0; index < components.size(); ++index) {
    grid[0].push_back(std::to_string(index));
    auto line = grid.begin();
    for (const auto& [name, estimate] : components[index].arguments) {
      (++line)->push_back(with_error(estimate.mean, estimate.sd));
    }
  }
  return lay_out(grid, "<");
}

std::string components_section(const Result& result) {
  if (result.components.empty()) return "";
  const auto used = static_cast<double>(std::max<std::size_t>(result.rows.used.size(), 1));
  const bool is_joint = result.components[0].family == "multi_normal";
  Grid grid{{"component", "rows", "share", "weight", "family"}};
  for (std::size_t index = 0; index < result.components.size(); ++index) {
    const Component& component = result.components[index];
    grid.push_back({std::to_string(index), with_commas(component.rows),
                    percent(static_cast<double>(component.rows) / used),
                    with_error(component.weight.mean, component.weight.sd), component.family});
    if (is_joint) continue;
    for (const auto& [name, estimate] : component.arguments) {
      grid.back().push_back(fmt::format("{} {}", name, with_error(estimate.mean, estimate.sd)));
    }
  }
  return lay_out(grid, "<>><<<<<") + (is_joint ? '\n' + arguments_section(result.components) : "");
}

std::vector<std::string> landmark_line(const std::string& name, const Landmark& landmark) {
  const Estimate& position = landmark.position;
  const Digits digits = quantile_digits(position);
  return {name, with_error(position.mean, position.sd), digits(position.quantiles.front()),
          digits(position.quantiles.back()), percent(landmark.probability)};
}

std::string divisions_section(const std::optional<Divisions>& divisions) {
  if (!divisions) return "";
  Grid grid{{"landmark", divisions->column, "2.5%", "97.5%", "in draws"}};
  for (const Boundary& boundary : divisions->boundaries) {
    grid.push_back(
        landmark_line(fmt::format("boundary {} | {}", boundary.below, boundary.above), boundary));
  }
  for (const Landmark& minimum : divisions->density_minima) {
    grid.push_back(landmark_line("density minimum", minimum));
  }
  return grid.size() > 1 ? lay_out(grid, "<<") : "";
}

std::string relabelling_section(const Result& result) {
  if (!result.relabelled) return "";
  return "Swapping the components leaves the likelihood unchanged, so draws were relabelled to one "
         "order.\n";
}

std::string modes_section(const Result& result) {
  if (result.modes.size() < 2) return "";
  const std::size_t shown = std::min(result.modes.size(), most_modes_shown);
  Grid grid{{"mode"}, {"probability"}};
  for (const Parameter& parameter : result.parameters) grid.push_back({parameter.name});
  for (std::size_t index = 0; index < shown; ++index) {
    const Mode& mode = result.modes[index];
    grid[0].push_back(std::to_string(index));
    grid[1].push_back(percent(mode.weight));
    for (std::size_t i = 0; i < std::min(mode.means.size(), result.parameters.size()); ++i) {
      // The pooled sd spans the modes, and each is narrower than that.
      const Estimate& pooled = result.parameters[i].estimate;
      grid[i + 2].push_back(Digits(pooled.mean, pooled.sd / 10)(mode.means[i]));
    }
  }
  return fmt::format(
      "The posterior has {} separate modes, which the table above pools. Means within {}:\n{}",
      result.modes.size(),
      shown < result.modes.size() ? fmt::format("the {} heaviest", shown) : "each",
      lay_out(grid, "<"));
}

std::string evidence_section(const std::optional<LogEvidence>& evidence) {
  if (!evidence) return "";
  if (!evidence->value) return "Evidence: unresolved.\n";
  const Digits digits(*evidence->value, evidence->error);
  return fmt::format("Evidence: ln Z = {} ± {} ({}).\n", digits(*evidence->value),
                     digits(evidence->error), evidence->method);
}

std::string criteria_section(const std::optional<Criteria>& criteria) {
  if (!criteria || std::isnan(criteria->max_log_likelihood)) return "";
  return fmt::format("Maximum likelihood: ln L = {:.3f} with {}; AIC {:.2f}, BIC {:.2f}.\n",
                     criteria->max_log_likelihood,
                     counted(criteria->free_parameters, "free parameter"), criteria->aic,
                     criteria->bic);
}

std::string loo_section(const std::optional<Loo>& loo, const Table& table) {
  if (!loo) return "";
  std::string text = fmt::format(
      "Leave-one-out: elpd = {}, p_loo = {:.1f}.\n"
      "  Pareto k is good (up to {:.2f}) in {}, bad in {}, and very bad (over 1) in {}.\n",
      with_error(loo->elpd.value, loo->elpd.error), loo->p_loo, loo->k_limit,
      counted(loo->good, "row"), with_commas(loo->bad), with_commas(loo->very_bad));
  for (const auto& [row, k] : loo->worst) {
    text += fmt::format("  k = {:.2f} at {}\n", k, printable(table.place(row)));
    if (k <= loo->k_limit) break;
  }
  return text;
}

std::string duration(double seconds) {
  if (seconds < 1) return fmt::format("{:.{}f} ms", 1000 * seconds, seconds < 0.01 ? 1 : 0);
  return fmt::format("{:.1f} s", seconds);
}

std::string closing_section(const Result& result) {
  const Sampling& run = result.sampling;
  return fmt::format("{} of {} on {}, seed {}, {}: {} to fit, {} to compile.\n{}\n",
                     counted(run.chains, "chain"), counted(run.draws_per_chain, "draw"), run.device,
                     run.seed, counted(run.divergences, "divergence"),
                     duration(result.seconds.inference), duration(result.seconds.compile),
                     fit_verdict(result));
}

}  // namespace

std::string fit_verdict(const Result& result) {
  if (result.out_of_time) return "Out of time: the draws are real, but the run is incomplete.";
  if (result.interrupted) return "Interrupted: the draws are real, but the run is incomplete.";
  if (!result.converged) return "NOT CONVERGED: do not rely on these numbers.";
  double least = std::numeric_limits<double>::quiet_NaN();
  for (const Parameter& parameter : result.parameters) {
    if (!parameter.derived) least = std::fmin(least, parameter.diagnostics.ess_bulk);
  }
  if (std::isnan(least)) return "Converged.";
  return fmt::format(
      "Converged: the chains agree, with at least {} effective draws of each parameter.",
      ess_text(least));
}

std::string rows_section(const Rows& rows, const Table& table) {
  std::string text =
      fmt::format("{}: {} used", printable(table.name()), counted(rows.used.size(), "row"));
  if (rows.skipped > 0) text += fmt::format(", {} skipped", with_commas(rows.skipped));
  text += '\n' + preparation_text(rows.preparation);
  for (const BlankColumn& blank : rows.blanks) {
    text +=
        fmt::format("  '{}' is blank in {}\n", printable(blank.name), counted(blank.rows, "row"));
  }
  return text;
}

std::string warnings_section(const std::vector<std::string>& warnings) {
  std::string text;
  for (const std::string& warning : warnings)
    text += fmt::format("Warning: {}\n", printable(warning));
  return text;
}

std::string text_of(const Result& result, const Table& table) {
  std::string text = rows_section(result.rows, table);
  for (const std::string& section :
       {parameters_section(result.parameters), modes_section(result), components_section(result),
        divisions_section(result.divisions), relabelling_section(result),
        evidence_section(result.log_evidence), criteria_section(result.criteria),
        loo_section(result.loo, table), warnings_section(result.warnings),
        closing_section(result)}) {
    if (!section.empty()) text.append("\n").append(section);
  }
  return text;
}

}  // namespace kilochain
