// The public entries: they check what all groups share, and keep the tally.
#include "kilochain/groups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/backend/cache.hpp"
#include "host/checkpoint/run.hpp"
#include "host/column/lookup.hpp"
#include "host/compare/entrants.hpp"
#include "host/fit/pipeline.hpp"
#include "host/fit/workbench.hpp"
#include "host/groups/dispatch.hpp"
#include "host/groups/ledger.hpp"
#include "host/io/labels.hpp"
#include "host/mixture/model_text.hpp"
#include "host/mixture/subject.hpp"
#include "host/model/specification.hpp"
#include "host/report/numbers.hpp"

namespace kilochain {
namespace {

using Call = std::function<GroupResult(const Table&, const Options&)>;

/// Of each kind of trouble, the warnings tell of the first group.
class Tallier {
 public:
  Tallier(const std::string& column, const Table& table, const RowGroups& groups)
      : tally_{.column = column,
               .groups = groups.size(),
               .blank_rows = table.row_count() - groups.rows.size()} {}

  std::size_t finished() const { return tally_.finished(); }

  void count(const GroupSummary& group) {
    const auto kind = static_cast<std::size_t>(group.status);
    if ((tally_.*counts.at(kind))++ > 0) return;
    examples_.at(kind) =
        fmt::format("'{}': {}", group.label, group.message.substr(0, group.message.find('\n')));
  }

  GroupTally close(bool out_of_time, bool can_resume) {
    constexpr std::array troubles{"", "failed", "had bad input", "did not converge"};
    for (std::size_t kind = 1; kind < counts.size(); ++kind) {
      const std::size_t count = tally_.*counts.at(kind);
      if (count == 0) continue;
      tally_.warnings.push_back(fmt::format("{} {}. {} {}", counted(count, "group"),
                                            troubles.at(kind), count > 1 ? "The first is" : "It is",
                                            examples_.at(kind)));
    }
    if (tally_.blank_rows > 0) {
      tally_.warnings.push_back(fmt::format("'{}' is blank in {}, which no group holds.",
                                            tally_.column, counted(tally_.blank_rows, "row")));
    }
    tally_.interrupted = finished() < tally_.groups;
    tally_.out_of_time = tally_.interrupted && out_of_time;
    if (tally_.interrupted) {
      tally_.warnings.push_back(fmt::format(
          "The run {} after {} of {}.{}", out_of_time ? "was out of time" : "was interrupted",
          with_commas(finished()), counted(tally_.groups, "group"),
          can_resume ? " Pass --resume to go on." : ""));
    }
    return std::move(tally_);
  }

 private:
  /// In the order of GroupStatus.
  static constexpr std::array counts{&GroupTally::done, &GroupTally::failed, &GroupTally::bad_input,
                                     &GroupTally::not_converged};

  GroupTally tally_;
  std::array<std::string, counts.size()> examples_;
};

void check_options(const By& by, const Options& options) {
  run_as_asked(options, {}, [](const OpenDevice& /*open*/) {});
  checkpoint::check_stopping(options);
  if (by.keep_results && options.checkpoint.resume)
    throw InputError("a checkpoint of groups holds no draws, so a resumed run cannot give them");
  const PredictionOptions& predict = options.predict;
  if (!by.keep_results && (predict.labels > 0 || predict.posterior > 0 || predict.prior > 0))
    throw InputError("a run by groups keeps no draws, so it can save no labels or predictions");
}

/// `traits` are what the results depend on besides the table, the models and the options.
GroupTally run_groups(const By& by, const Table& table, std::span<const ModelText> models,
                      Options options, const std::string& command, checkpoint::Identity traits,
                      const Call& call) {
  const checkpoint::Deadline deadline(options.max_time);
  check_options(by, options);
  options.predict.figures = false;
  const std::size_t labels = column_named(table, by.column);
  io::check_labels(table, labels);
  const Column& column = table.columns()[labels];
  for (const ModelText& text : models) model::specify(text, table);
  traits.push_back({"--by", column.name()});
  traits.push_back({"the device", options.device == DeviceChoice::cuda ? "cuda" : "cpu or auto"});
  const auto identify = [&] {
    checkpoint::Identity identity = checkpoint::identify(command + " --by", table, models, options);
    identity.insert(identity.end(), traits.begin(), traits.end());
    return identity;
  };
  const groups::Job job{table, split_rows(column), options, by.keep_results, call, identify};
  if (job.groups.size() == 0) {
    throw InputError(fmt::format("{}: no row has a value in '{}', so there are no groups",
                                 table.name(), column.name()));
  }
  ranks::Ranks* ranks = workbench_of(options).ranks;
  if (ranks != nullptr && !ranks->leads()) groups::serve(job, *ranks);

  Tallier tallier(column.name(), table, job.groups);
  std::optional<groups::Ledger> ledger;
  const auto pass_on = [&](Group&& group) {
    tallier.count(group.summary);
    if (by.each) by.each(std::move(group));
  };
  if (!options.checkpoint.folder.empty()) {
    ledger.emplace(options.checkpoint, identify());
    while (auto summary = ledger->recall()) pass_on({std::move(*summary)});
  }
  const auto deliver = [&](Group&& group) {
    if (ledger) ledger->add(group.summary);
    pass_on(std::move(group));
  };
  const std::size_t resumed = tallier.finished();
  bool out_of_time = false;
  const auto goes_on = [&] {
    if (ledger) ledger->commit_if_due();
    const double share =
        static_cast<double>(tallier.finished()) / static_cast<double>(job.groups.size());
    if (options.progress && !options.progress({"groups", share})) return false;
    // A resumed run waits for one new group, so that a series of short runs comes to an end.
    out_of_time = deadline.passed() && (!options.checkpoint.resume || tallier.finished() > resumed);
    return !out_of_time;
  };
  groups::dispatch(job, resumed, ranks, deliver, goes_on);
  GroupTally tally = tallier.close(out_of_time, ledger.has_value());
  if (ledger) ledger->close(tally);
  return tally;
}

checkpoint::Identity traits_of(const MixtureRequest& request) {
  return {{"--components", fmt::format("{}..{}", request.fewest, request.most)},
          {"the mixture's description",
           checkpoint::hash_of(checkpoint::encode(request.columns, request.errors, request.ranges,
                                                  request.log, request.family))}};
}

}  // namespace

GroupTally fit_by(const By& by, const Table& table, const ModelText& model,
                  const Options& options) {
  return run_groups(by, table, {&model, 1}, options, "fit", {},
                    [&](const Table& rows, const Options& own) { return fit(rows, model, own); });
}

GroupTally compare_by(const By& by, const Table& table, std::span<const ModelText> models,
                      const CompareOptions& options) {
  check_comparison(models, options.fit);
  std::vector<std::string> names = distinct_names(models);
  return run_groups(by, table, models, options.fit, "compare",
                    {{"--sequential", options.sequential ? "on" : "off"},
                     {"the list of models", fmt::to_string(fmt::join(names, ", "))}},
                    [&](const Table& rows, const Options& own) {
                      return compare(rows, models, {own, options.sequential});
                    });
}

GroupTally mixture_by(const By& by, const Table& table, const MixtureRequest& request,
                      const Options& options) {
  check_request(request);
  check_column_names(table, request);
  return run_groups(
      by, table, {}, options, "mixture", traits_of(request),
      [&](const Table& rows, const Options& own) { return mixture(rows, request, own); });
}

/// It has 52 bits, so that it survives a reader of JSON that holds numbers as doubles.
std::uint64_t group_seed(std::uint64_t seed, std::string_view label) {
  return std::stoull(digest(fmt::format("{} {}", seed, label)).substr(0, 13), nullptr, 16);
}

}  // namespace kilochain
