#include "host/report/group_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/report/grid.hpp"
#include "host/report/json_object.hpp"
#include "host/report/numbers.hpp"
#include "host/report/text.hpp"

namespace kilochain {
namespace {

constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();
constexpr int most_parameters_in_line = 6;
constexpr std::size_t widest_label = 40;

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

/// One with a value for each row or label would give the table columns without end.
bool has_columns(const Parameter& parameter) { return parameter.parts.grouping.empty(); }

Uncertain evidence_figure(const Result& fit) {
  if (!fit.log_evidence || !fit.log_evidence->value) return {};
  return {*fit.log_evidence->value, fit.log_evidence->error};
}

class Summariser {
 public:
  GroupSummary operator()(std::monostate /*nothing*/) { return {}; }

  GroupSummary operator()(const Result& fit) {
    if (fit.log_evidence) add("log_evidence", evidence_figure(fit));
    if (fit.criteria) add_criteria("", *fit.criteria);
    if (fit.loo) add("elpd", fit.loo->elpd);
    add_parameters("", fit);
    if (const Uncertain evidence = evidence_figure(fit); std::isfinite(evidence.value))
      phrases_.push_back("ln Z = " + with_error(evidence.value, evidence.error));
    describe_parameters(fit);
    return finish(fit_json(fit), fit.rows, fit.converged, fit.warnings);
  }

  GroupSummary operator()(const Comparison& comparison) {
    add("log_odds", comparison.log_odds);
    for (const ComparedModel& model : comparison.models) {
      const std::string prefix = model.name + '.';
      add(prefix + "probability", model.probability);
      add(prefix + "log_evidence", model.log_evidence);
      add_criteria(prefix, model.criteria);
      if (model.fit.loo) add(prefix + "elpd", model.elpd);
      add_parameters(prefix, model.fit);
    }
    if (comparison.resolved) {
      summary_.best = comparison.models[comparison.leader].name;
      phrases_.push_back(fmt::format(
          "{} over {}, ln odds = {}, {}", summary_.best,
          comparison.models[comparison.runner_up].name,
          with_error(comparison.log_odds.value, comparison.log_odds.error), comparison.verdict));
    }
    return finish(comparison_object(comparison), comparison.rows, comparison.resolved,
                  comparison.warnings);
  }

  GroupSummary operator()(const MixtureChoice& choice) {
    const MixtureFit& best = choice.fits[choice.best];
    for (const MixtureFit& fit : choice.fits) {
      add(fmt::format("{}.probability", fit.components), fit.probability.value_or(no_figure));
      add(fmt::format("{}.log_evidence", fit.components), evidence_figure(fit.result));
    }
    add_parameters("", best.result);
    summary_.best = std::to_string(best.components);
    phrases_.push_back(counted(best.components, "component"));
    if (choice.fits.size() > 1 && best.probability)
      phrases_.back() += fmt::format(" ({})", percent(*best.probability));
    describe_parameters(best.result);
    std::vector<std::string> warnings = best.result.warnings;
    warnings.insert(warnings.end(), choice.warnings.begin(), choice.warnings.end());
    return finish(mixture_object(choice), best.result.rows, choice.trustworthy, warnings);
  }

 private:
  void add(std::string name, double value) { summary_.figures.push_back({std::move(name), value}); }

  void add(const std::string& name, const Uncertain& number) {
    add(name, number.value);
    add(name + "_error", number.error);
  }

  void add_criteria(const std::string& prefix, const Criteria& criteria) {
    add(prefix + "aic", criteria.aic);
    add(prefix + "bic", criteria.bic);
  }

  void add_parameters(const std::string& prefix, const Result& fit) {
    double least_ess = no_figure;
    double largest_rhat = no_figure;
    for (const Parameter& parameter : fit.parameters) {
      least_ess = std::fmin(least_ess, parameter.diagnostics.ess_bulk);
      largest_rhat = std::fmax(largest_rhat, parameter.diagnostics.rhat);
    }
    add(prefix + "ess", least_ess);
    add(prefix + "rhat", largest_rhat);
    for (const Parameter& parameter : fit.parameters) {
      if (!has_columns(parameter)) continue;
      const std::string stem = prefix + parameter.name + '.';
      add(stem + "mean", parameter.estimate.mean);
      add(stem + "sd", parameter.estimate.sd);
      for (std::size_t i = 0; i < quantile_percents.size(); ++i)
        add(stem + 'q' + quantile_names()[i], parameter.estimate.quantiles[i]);
    }
  }

  void describe_parameters(const Result& fit) {
    int shown = 0;
    for (const Parameter& parameter : fit.parameters) {
      if (!has_columns(parameter) || shown == most_parameters_in_line) continue;
      ++shown;
      phrases_.push_back(parameter.name + " = " +
                         with_error(parameter.estimate.mean, parameter.estimate.sd));
    }
    if (shown < std::ssize(fit.parameters))
      phrases_.push_back(fmt::format("and {} more", std::ssize(fit.parameters) - shown));
  }

  GroupSummary finish(Json json, const Rows& rows, bool trustworthy,
                      const std::vector<std::string>& warnings) {
    summary_.status = trustworthy ? GroupStatus::done : GroupStatus::not_converged;
    summary_.rows = rows.used.size();
    summary_.message = fmt::to_string(fmt::join(warnings, " "));
    json["status"] = static_cast<int>(summary_.status);
    summary_.json = one_line(json);
    if (!trustworthy) phrases_.insert(phrases_.begin(), "NOT CONVERGED");
    summary_.text = fmt::to_string(fmt::join(phrases_, "  "));
    return std::move(summary_);
  }

  GroupSummary summary_;
  std::vector<std::string> phrases_;
};

}  // namespace

GroupSummary summary_of_group(const GroupResult& result) {
  return std::visit(Summariser(), result);
}

GroupSummary summary_of_error(GroupStatus status, const std::string& message, std::size_t rows) {
  return {.status = status,
          .rows = rows,
          .message = message,
          .json = one_line({{"error", message}, {"status", static_cast<int>(status)}}),
          .text = status == GroupStatus::failed ? "FAILED" : "BAD INPUT"};
}

const char* status_name(GroupStatus status) {
  constexpr std::array names{"done", "failed", "bad input", "not converged"};
  return names.at(static_cast<std::size_t>(status));
}

std::string GroupsJson::next(const GroupSummary& group) {
  return fmt::format("{}\n    {}: {}", std::exchange(started_, true) ? "," : "{\n  \"groups\": {",
                     one_line(group.label), group.json);
}

std::string GroupsJson::end(const GroupTally& tally) const {
  const std::string rest = json_text({{"by", tally.column},
                                      {"counts",
                                       {{"groups", tally.groups},
                                        {"done", tally.done},
                                        {"not_converged", tally.not_converged},
                                        {"bad_input", tally.bad_input},
                                        {"failed", tally.failed},
                                        {"blank_rows", tally.blank_rows}}},
                                      {"interrupted", tally.interrupted},
                                      {"out_of_time", tally.out_of_time},
                                      {"warnings", tally.warnings}});
  return (started_ ? "\n  }," : "{\n  \"groups\": {},") + rest.substr(1);
}

std::string GroupsText::next(const GroupSummary& group) {
  label_width_ = std::min(std::max(label_width_, group.label.size()), widest_label);
  std::string text = fmt::format("{:<{}}  {:>9}  {}\n", printable(group.label), label_width_,
                                 counted(group.rows, "row"), printable(group.text));
  if (!group.message.empty())
    text += "    " + printable(group.message.substr(0, group.message.find('\n'))) + '\n';
  return text;
}

std::string GroupsText::end(const GroupTally& tally) const {
  std::vector<std::string> counts;
  const auto count = [&](std::size_t groups, std::string_view what) {
    if (groups > 0) counts.push_back(fmt::format("{} {}", with_commas(groups), what));
  };
  count(tally.done, "done");
  count(tally.not_converged, "not converged");
  count(tally.bad_input, "with bad input");
  count(tally.failed, "failed");
  count(tally.groups - tally.finished(), "not reached");
  return fmt::format("\n{}{} by '{}': {}.\n",
                     tally.warnings.empty() ? "" : warnings_section(tally.warnings) + '\n',
                     counted(tally.groups, "group"), printable(tally.column),
                     fmt::join(counts, ", "));
}

}  // namespace kilochain
