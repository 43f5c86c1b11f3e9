// Puts each kind of fit into words, and chooses its figures.
#include "host/page/pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "host/page/data_figures.hpp"
#include "host/page/evidence_figures.hpp"
#include "host/page/orbit_figures.hpp"
#include "host/page/regression_figure.hpp"
#include "host/report/comparison.hpp"
#include "host/report/mixture_report.hpp"
#include "host/report/numbers.hpp"
#include "host/report/text.hpp"

namespace kilochain::page {
namespace {

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return fmt::format("{}", fmt::join(items, ""));
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string parameters_sentence(const Result& result) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> items;
  std::size_t others = 0;
  for (const Parameter& parameter : result.parameters) {
    if (parameter.derived) continue;
    if (items.size() == most_named) {
      ++others;
      continue;
    }
    const Estimate& estimate = parameter.estimate;
    items.push_back(fmt::format("{} = {}", parameter.name, with_error(estimate.mean, estimate.sd)));
  }
  return fmt::format("The posterior has {} (mean ± sd){}.", listed(items),
                     others > 0 ? ", and " + counted(others, "more parameter") : "");
}

std::string components_sentence(const Result& result) {
  const std::size_t used = result.rows.used.size();
  std::vector<std::string> items;
  for (const Component& component : result.components) {
    items.push_back(
        fmt::format("{} ({}) {}component {}", with_commas(component.rows),
                    percent(static_cast<double>(component.rows) / static_cast<double>(used)),
                    items.empty() ? "most probably belong to " : "to ", items.size()));
  }
  return fmt::format("Of {}, {}.", counted(used, "row"), listed(items));
}

std::vector<std::string> fit_answer(const Result& result) {
  std::vector<std::string> answer;
  if (result.components.size() > 1) answer.push_back(components_sentence(result));
  if (result.divisions) {
    for (const Boundary& boundary : result.divisions->boundaries) {
      if (boundary.probability < 0.5) continue;
      answer.push_back(fmt::format("Component {} gives way to {} at {} = {}.", boundary.below,
                                   boundary.above, result.divisions->column,
                                   with_error(boundary.position.mean, boundary.position.sd)));
    }
  }
  answer.push_back(parameters_sentence(result));
  if (result.modes.size() > 1) {
    answer.push_back(fmt::format("These numbers pool {} separate modes.", result.modes.size()));
  }
  if (const auto& evidence = result.log_evidence; evidence && evidence->value) {
    answer.push_back(
        fmt::format("The evidence is ln Z = {}.", with_error(*evidence->value, evidence->error)));
  }
  const bool is_sound = result.converged && !result.interrupted;
  answer.insert(is_sound ? answer.end() : answer.begin(), fit_verdict(result));
  return answer;
}

std::vector<Quantity> quantities_of(const Result& result) {
  const auto worst =
      std::ranges::max_element(result.parameters, {}, [](const Parameter& parameter) {
        return parameter.derived ? 0 : std::fmax(parameter.diagnostics.rhat, 0);
      });
  std::vector<Quantity> quantities;
  for (const Parameter& parameter : result.parameters) {
    const NameParts& parts = parameter.parts;
    const std::string index = parts.index ? std::to_string(*parts.index) : "";
    const char* comma = parts.index && !parts.grouping.empty() ? ", " : "";
    quantities.push_back({parameter.name, parts.base, index + comma + parts.group,
                          parameter.derived, &parameter == &*worst});
  }
  return quantities;
}

ExactPosterior exact_posterior(const PosteriorGrid& grid) {
  ExactPosterior exact{.parameters = {grid.parameters.begin(), grid.parameters.end()},
                       .places = {grid.x, grid.y},
                       .densities = {plot::Numbers(grid.x.size()), plot::Numbers(grid.y.size())},
                       .contours = plot::grid_contours(grid.x, grid.y, grid.density)};
  for (std::size_t j = 0; j < grid.y.size(); ++j) {
    for (std::size_t i = 0; i < grid.x.size(); ++i) {
      const double density = grid.density[j * grid.x.size() + i];
      exact.densities[0][i] += density * (grid.y[1] - grid.y[0]);
      exact.densities[1][j] += density * (grid.x[1] - grid.x[0]);
    }
  }
  return exact;
}

/// Adds what the page shows of the one fit whose rows and draws are saved.
Page showing(Page page, const Result& result, const Table& table, const Rivals& rivals = {}) {
  add_orbit_figures(page, result.predictions);
  add_regression_figure(page, result);
  add_density_figure(page, result, rivals);
  add_class_figures(page, result, table);
  page.quantities = quantities_of(result);
  if (result.predictions.grid) page.exact = exact_posterior(*result.predictions.grid);
  return page;
}

}  // namespace

std::string file_name(const std::string& path) {
  return std::filesystem::path(path).filename().string();
}

Page fit_page(const Result& result, const Table& table, const ModelText& model) {
  const std::string data = table.columns().empty() ? "" : " fitted to " + file_name(table.name());
  return showing({.title = file_name(model.name) + data,
                  .answer = fit_answer(result),
                  .trustworthy = result.converged && !result.interrupted,
                  .warnings = result.warnings,
                  .summary = text_of(result, table),
                  .models = {model}},
                 result, table);
}

Page comparison_page(const Comparison& comparison, const Table& table,
                     std::span<const ModelText> models) {
  const ComparedModel& leader = comparison.models[comparison.leader];
  Page page{
      .title = fmt::format("{} models of {}", models.size(), file_name(table.name())),
      .answer = {comparison_verdict(comparison),
                 fmt::format("The rows and the parameters below are those of {}.", leader.name),
                 parameters_sentence(leader.fit)},
      .trustworthy = comparison.resolved && !comparison.interrupted,
      .warnings = comparison.warnings,
      .summary = fmt::format("{}\nThe fit of {}\n{}", text_of(comparison, table), leader.name,
                             text_of(leader.fit, table)),
      .models = {models.begin(), models.end()}};
  add_comparison_figures(page, comparison);
  Rivals rivals{.own_name = leader.name};
  for (const ComparedModel& model : comparison.models) {
    if (&model != &leader) rivals.others.push_back(&model);
  }
  return showing(std::move(page), leader.fit, table, rivals);
}

Page mixture_page(const MixtureChoice& choice, const Table& table, const ModelText& model) {
  const MixtureFit& best = choice.fits[choice.best];
  Page page{.title = fmt::format("The groups in {}", file_name(table.name())),
            .answer = fit_answer(best.result),
            .trustworthy = choice.trustworthy && !choice.interrupted,
            .warnings = best.result.warnings,
            .summary = text_of(choice, table),
            .models = {model}};
  page.warnings.insert(page.warnings.end(), choice.warnings.begin(), choice.warnings.end());
  if (choice.fits.size() > 1 || choice.interrupted) {
    page.answer.insert(page.answer.begin(), mixture_verdict(choice));
    add_counts_figure(page, choice);
  }
  return showing(std::move(page), best.result, table);
}

}  // namespace kilochain::page
