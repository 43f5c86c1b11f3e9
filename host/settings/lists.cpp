#include "host/settings/lists.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "host/io/cell.hpp"

namespace kilochain {
namespace {

/// In the order of the enumerators.
constexpr std::array<std::string_view, 3> device_choice_names{"auto", "cpu", "cuda"};

/// A comma between square brackets is part of a name, as in level[Smith, J.].
std::vector<std::string> split_at_commas(std::string_view list) {
  std::vector<std::string> items(1);
  bool is_bracketed = false;
  for (const char letter : list) {
    if (letter == '[' || letter == ']') is_bracketed = letter == '[';
    if (letter == ',' && !is_bracketed) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  return items;
}

std::vector<std::string> split_names(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string& item : split_at_commas(list)) {
    names.emplace_back(io::trim(item));
    if (names.back().empty()) throw takes("names with commas between them, as in time,flux", list);
  }
  return names;
}

void read_truth(std::string_view list, std::map<std::string, double>& truth) {
  for (const std::string_view item : split_at_commas(list)) {
    const std::size_t equals = item.rfind('=');
    const std::string_view number = io::trim(item.substr(equals + 1));
    double value = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
    if (equals == std::string_view::npos || error != std::errc() || end != number.end() ||
        !std::isfinite(value)) {
      throw takes("names and values, as in mu=0,sigma=2.5", list);
    }
    truth[std::string(io::trim(item.substr(0, equals)))] = value;
  }
}

void read_counts(std::string_view text, MixtureRequest& request) {
  const auto count = [&](std::string_view part) {
    int value = 0;
    const auto [end, error] = std::from_chars(part.begin(), part.end(), value);
    if (error == std::errc() && end == part.end()) return value;
    throw takes("a count or a range, as in 3 or 1..6", text);
  };
  const std::size_t dots = text.find("..");
  request.fewest = count(text.substr(0, dots));
  request.most = dots == std::string_view::npos ? request.fewest : count(text.substr(dots + 2));
}

/// Either end may be left out, or be inf.
MixtureRange read_range(std::string_view text) {
  const auto refusal = [&] { return takes("two numbers, as in 1..4 or ..100", text); };
  const auto read_end = [&](std::string_view part, double& value) {
    part = io::trim(part);
    const auto [end, error] = std::from_chars(part.begin(), part.end(), value);
    if (!part.empty() && (error != std::errc() || end != part.end())) throw refusal();
  };
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos || dots != text.rfind("..")) throw refusal();
  MixtureRange range;
  read_end(text.substr(0, dots), range.low);
  read_end(text.substr(dots + 2), range.high);
  return range;
}

Setting repeatable(Setting setting) {
  setting.repeatable = true;
  return setting;
}

Setting column_setting(std::string name, std::string& column, std::string help) {
  return text_setting(std::move(name), column, "NAME", std::move(help));
}

Setting threads_setting(int& threads) {
  return number_setting("threads", threads, 1, 4096, "CPU threads (default: every core)");
}

/// A whole number, which may be written as 1e6.
Setting tries_setting(std::uint64_t& tries) {
  const auto read = [&tries](std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || value != std::floor(value) || value < 1 ||
        value > max_rejection_tries) {
      throw takes(fmt::format("a whole number from 1 to {}", max_rejection_tries), text);
    }
    tries = static_cast<std::uint64_t>(value);
  };
  return {"tries", "N", fmt::format("Draws from the proposal (default {})", tries), read};
}

/// Seconds, a number with a unit, or H:MM:SS. Slurm reads 1:30 as minutes and PBS users as hours,
/// so that is refused.
double read_duration(std::string_view text) {
  const auto refusal = [&] { return takes("a time, as in 90, 30m, 1.5h or 1:30:00", text); };
  const auto number = [&](std::string_view part) {
    double value = 0;
    const auto [end, error] = std::from_chars(part.begin(), part.end(), value);
    if (error != std::errc() || end != part.end() || !(value >= 0)) throw refusal();
    return value;
  };
  if (const std::size_t first = text.find(':'), last = text.rfind(':'); first != last) {
    return 3600 * number(text.substr(0, first)) +
           60 * number(text.substr(first + 1, last - first - 1)) + number(text.substr(last + 1));
  }
  for (const auto& [unit, seconds] : {std::pair{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}}) {
    if (text.ends_with(unit)) return seconds * number(io::trim(text.substr(0, text.size() - 1)));
  }
  return number(text);
}

}  // namespace

Settings reading_settings(ReadOptions& options) {
  return {{"names", "A,B,...", "Column names for a table with no header",
           [&](std::string_view list) { options.names = split_names(list); }},
          number_setting<std::optional<std::size_t>, std::size_t>(
              "table", options.table, 1, 9999, "Which table of a file that holds several"),
          {"where", "TEST", "Use the rows that pass, as in '1 < radius < 4 and kind == \"a\"'",
           [&](std::string_view test) {
             if (io::trim(test).empty()) throw takes("a test, as in 'radius < 4'", test);
             options.where = test;
           }},
          {"join", "FILE", "Add the columns of a second table",
           [&](std::string_view path) { options.join = path; }},
          text_setting("on", options.on, "COLUMN", "The key of --join, or KEY=KEY_IN_FILE")};
}

Settings output_settings(Destination& destination) {
  const auto set_folder = [&](std::string_view folder) {
    if (folder.empty()) throw takes("a folder", folder);
    destination.folder = folder;
  };
  return {{"out", "DIR", "Save the results and a report there", set_folder},
          flag_setting("overwrite", destination.overwrite, "Replace an earlier run's files")};
}

Settings page_settings(PageOptions& page) {
  return {{"plot", "A,B,...", "The parameters of the corner and rank plots",
           [&](std::string_view list) { page.plot = split_names(list); }},
          {"truth", "A=X,...", "True values to mark in the figures",
           [&](std::string_view list) { read_truth(list, page.truth); }}};
}

Settings run_settings(std::uint64_t& seed, DeviceChoice& device, int& threads) {
  return {number_setting("seed", seed, 0, std::numeric_limits<std::uint64_t>::max(),
                         fmt::format("Seed of the random numbers (default {})", seed)),
          choice_setting("device", device, device_choice_names, "Where to run"),
          threads_setting(threads)};
}

Settings sampling_settings(Options& options) {
  return run_settings(options.seed, options.device, options.threads) +
         Settings{
             number_setting(
                 "ess", options.ess, 1, 1e9,
                 fmt::format("Effective draws of every parameter (default {})", options.ess)),
             number_setting("chains", options.chains, 1, 1 << 20,
                            "Chains, rounded up to a multiple of 32 (default: automatic)"),
             choice_setting("sampler", options.sampler, sampler_names, "How the chains move"),
             choice_setting("evidence", options.evidence, evidence_method_names,
                            "How to find ln Z"),
             flag_setting("relabel", options.relabel, "Report mixture parameters as drawn"),
             flag_setting("follow_priors", options.follow_priors,
                          "Relabel to the order that the priors favour, if they do"),
             flag_setting("criteria", options.criteria, "Find the maximum likelihood, AIC and BIC"),
             flag_setting("loo", options.loo, "Cross-validate, leaving out one row at a time")};
}

Settings stopping_settings(Options& options) {
  return {{"max_time", "TIME", "Stop with the results so far after, say, 90, 30m or 1:30:00",
           [&](std::string_view text) {
             options.max_time = read_duration(text);
             if (options.max_time == 0) throw takes("a time over 0", text);
           }},
          flag_setting("resume", options.checkpoint.resume,
                       "Go on from the checkpoint in --out, if there is one"),
          {"checkpoint_every", "TIME",
           fmt::format("The time between checkpoints (default {}s)", options.checkpoint.interval),
           [&](std::string_view text) { options.checkpoint.interval = read_duration(text); }}};
}

Settings prediction_settings(PredictionOptions& predict) {
  return {number_setting("labels", predict.labels, 1, every_draw,
                         "Save N draws of each row's component"),
          number_setting("posterior_predictive", predict.posterior, 1, every_draw,
                         "Save N tables simulated from the posterior"),
          number_setting("prior_predictive", predict.prior, 1, every_draw,
                         "Save N draws from the prior, each with its table")};
}

Settings grouping_settings(std::string& column) {
  return {
      {"by", "COLUMN", "One independent fit for each of its values", [&](std::string_view name) {
         if (name.empty()) throw takes("a column's name", name);
         column = name;
       }}};
}

Settings comparison_settings(bool& sequential) {
  return {flag_setting("sequential", sequential, "Also give the odds as rows are added")};
}

Settings mixture_settings(MixtureRequest& request) {
  return {
      mandatory(repeatable({"column", "NAME", "The column to describe; repeat it for several",
                            [&](std::string_view name) { request.columns.emplace_back(name); }})),
      repeatable({"error", "NAME|MINUS,PLUS", "Each column's standard errors, in its own units",
                  [&](std::string_view names) { request.errors.emplace_back(names); }}),
      repeatable({"range", "LOW..HIGH", "Each column's range, to which the mixture is truncated",
                  [&](std::string_view text) { request.ranges.push_back(read_range(text)); }}),
      flag_setting("log", request.log, "Fit the natural logarithms"),
      {"components", "N|LOW..HIGH",
       fmt::format("A count up to {}, or a range to choose from by evidence (default {})",
                   max_mixture_components, request.most),
       [&](std::string_view text) { read_counts(text, request); }},
      choice_setting("family", request.family, mixture_family_names, "The components' shape")};
}

Settings blocks_settings(BlocksColumns& columns, BlocksOptions& options) {
  return {mandatory(column_setting(
              "column", columns.column,
              "The axis: events, the centres of bins, or the places of measurements")),
          column_setting("counts", columns.counts, "The number of events in each bin"),
          column_setting("width", columns.width, "The width of each bin, if they differ"),
          column_setting("values", columns.values, "Measurements"),
          column_setting("error", columns.error, "Their standard errors"),
          number_setting("p0", options.p0, 0, 1,
                         fmt::format("The chance of a false change (default {})", options.p0)),
          number_setting<std::optional<double>, double>(
              "penalty", options.penalty, 0, 1e12,
              "What a block costs in log likelihood, instead of --p0"),
          number_setting<std::optional<double>, double>(
              "resolution", options.resolution, 0, 1e100,
              "Round events to this step (default: that of any heaps; 0 for none)")};
}

Settings knuth_settings(std::string& column, KnuthOptions& options) {
  return {mandatory(column_setting("column", column, "The values to bin")),
          flag_setting("exhaustive", options.exhaustive,
                       "Try every count, in time that grows as the square of the rows"),
          threads_setting(options.threads)};
}

Settings reject_settings(RejectRequest& request, Options& options) {
  return Settings{
             mandatory(text_setting("target", request.target, "TEXT", "The distribution wanted")),
             mandatory(text_setting("proposal", request.proposal, "TEXT", "The one to try")),
             number_setting<std::optional<double>, double>(
                 "bound", request.bound, 1, 1e15,
                 "On the target's density over the proposal's (default: the least valid)"),
             tries_setting(request.tries),
             number_setting("keep", request.keep, 0, 1'000'000'000,
                            fmt::format("The most draws to save (default {})", request.keep))} +
         run_settings(options.seed, options.device, options.threads);
}

}  // namespace kilochain
