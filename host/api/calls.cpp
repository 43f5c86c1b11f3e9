#include "host/api/calls.hpp"

#include <optional>

#include "host/api/folder_of.hpp"
#include "host/report/group_report.hpp"
#include "host/save/save.hpp"
#include "host/settings/lists.hpp"

namespace kilochain::calls {
namespace {

/// Applies the keywords, and checks the output folder before the work.
class Output {
 public:
  Output(const Keywords& keywords, const Settings& others, Options* fitting = nullptr) {
    Destination destination;
    apply_keywords(keywords,
                   others + output_settings(destination) + page_settings(destination.page));
    if (fitting != nullptr) prepare_to_save(destination, *fitting);
    if (!destination.folder.empty()) folder_.emplace(folder_of(destination));
  }

  template <class... Arguments>
  Outcome saving(Outcome outcome, const Arguments&... arguments) const {
    try {
      if (folder_) save(*folder_, arguments...);
    } catch (const std::exception& error) {
      outcome.unsaved = error.what();
    }
    return outcome;
  }

 private:
  std::optional<OutputFolder> folder_;
};

/// The options of a call that fits models.
struct Fitting {
  Fitting(const Request& request, const Settings& others)
      : output(request.keywords,
               others + sampling_settings(options) + stopping_settings(options) +
                   prediction_settings(options.predict) +
                   Settings{flag_setting("observed", options.predict.observed, "")},
               &options) {
    options.progress = request.progress;
  }

  Options options;
  Output output;
};

template <class Format>
std::string written_as(const GroupOutcomes& groups) {
  Format format;
  std::string text;
  for (const GroupSummary& group : groups.summaries) text += format.next(group);
  return text + format.end(groups.tally);
}

/// The options "by" and "draws", and the call that they ask for.
class ByGroups {
 public:
  Settings settings() {
    return grouping_settings(by_.column) + Settings{flag_setting("draws", by_.keep_results, "")};
  }
  bool wanted() const { return !by_.column.empty(); }

  /// Each group's result is a Value.
  template <class Value, class Call>
  Outcome run(const Call& call) {
    const auto groups = std::make_shared<GroupOutcomes>();
    by_.each = [&](Group&& group) {
      groups->summaries.push_back(std::move(group.summary));
      if (by_.keep_results) groups->outcomes.emplace_back();
      if (!group.table) return;
      groups->outcomes.back() = outcome_of(share(std::get<Value>(std::move(group.result))),
                                           share(std::move(*group.table)));
    };
    const GroupTally& tally = groups->tally = call(by_);
    return {.result = groups,
            .json = [groups] { return written_as<GroupsJson>(*groups); },
            .text = [groups] { return written_as<GroupsText>(*groups); },
            .warnings = tally.warnings,
            .trustworthy = tally.status() == GroupStatus::done,
            .interrupted = tally.interrupted,
            .out_of_time = tally.out_of_time,
            .groups = groups};
  }

 private:
  By by_;
};

}  // namespace

Table read_table(const std::filesystem::path& path, const Keywords& keywords) {
  ReadOptions options;
  const Setting needed{"needed", "TEXT", "", [&](std::string_view text) { options.needed = text; }};
  apply_keywords(keywords, reading_settings(options) + Settings{needed});
  return kilochain::read_table(path, options);
}

Outcome columns(const Table& table) {
  const auto summary = share(kilochain::columns(table));
  return {.result = summary,
          .json = [summary] { return json_of(*summary); },
          .text = [summary] { return text_of(*summary); }};
}

Outcome fit(const SharedTable& table, const ModelText& model, const Request& request) {
  ByGroups groups;
  const Fitting fitting(request, groups.settings());
  if (groups.wanted()) {
    return groups.run<Result>(
        [&](const By& by) { return fit_by(by, *table, model, fitting.options); });
  }
  const auto result = share(kilochain::fit(*table, model, fitting.options));
  return fitting.output.saving(outcome_of(result, table), *result, *table, model, fitting.options);
}

Outcome compare(const SharedTable& table, std::span<const ModelText> models,
                const Request& request) {
  bool sequential = false;
  ByGroups groups;
  const Fitting fitting(request, comparison_settings(sequential) + groups.settings());
  if (groups.wanted()) {
    return groups.run<Comparison>([&](const By& by) {
      return compare_by(by, *table, models, {fitting.options, sequential});
    });
  }
  const auto comparison = share(kilochain::compare(*table, models, {fitting.options, sequential}));
  return fitting.output.saving(outcome_of(comparison, table), *comparison, *table, models,
                               fitting.options);
}

Outcome mixture(const SharedTable& table, const Request& request) {
  MixtureRequest wanted;
  ByGroups groups;
  const Fitting fitting(request, mixture_settings(wanted) + groups.settings());
  if (groups.wanted()) {
    return groups.run<MixtureChoice>(
        [&](const By& by) { return mixture_by(by, *table, wanted, fitting.options); });
  }
  const auto choice = share(kilochain::mixture(*table, wanted, fitting.options));
  return fitting.output.saving(outcome_of(choice, table), *choice, *table, wanted, fitting.options);
}

Outcome fit_likelihood(const Likelihood& likelihood, const ModelText& priors,
                       const Request& request) {
  const Fitting fitting(request, {});
  const auto result = share(kilochain::fit(likelihood, priors, fitting.options));
  const SharedTable none = share(Table(priors.name, {}));
  return fitting.output.saving(outcome_of(result, none), *result, *none, priors, fitting.options);
}

Outcome blocks(const SharedTable& table, const Request& request) {
  BlocksColumns columns;
  BlocksOptions options;
  const Output output(request.keywords, blocks_settings(columns, options));
  const auto bins = share(kilochain::blocks(*table, columns, options));
  return output.saving(outcome_of(bins), *bins, *table, columns);
}

Outcome knuth(const SharedTable& table, const Request& request) {
  std::string column;
  KnuthOptions options;
  const Output output(request.keywords, knuth_settings(column, options));
  const auto bins = share(kilochain::knuth(*table, column, options));
  return output.saving(outcome_of(bins), *bins, *table);
}

Outcome reject(const Request& request) {
  RejectRequest wanted;
  Options options;
  options.progress = request.progress;
  const Output output(request.keywords, reject_settings(wanted, options));
  const auto result = share(kilochain::reject(wanted, options));
  return output.saving(outcome_of(result), *result);
}

std::filesystem::path report(const std::filesystem::path& folder, const Keywords& keywords) {
  PageOptions page;
  apply_keywords(keywords, page_settings(page));
  return kilochain::report(folder, page);
}

}  // namespace kilochain::calls
