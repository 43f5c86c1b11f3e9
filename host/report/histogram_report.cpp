// The summaries of Bayesian blocks and of Knuth's rule, for people and for programs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/report/grid.hpp"
#include "host/report/json_object.hpp"
#include "host/report/numbers.hpp"
#include "host/report/text.hpp"
#include "kilochain/histogram.hpp"

namespace kilochain {
namespace {

constexpr std::size_t most_listed_bins = 200;
constexpr double longest_bar = 30;

/// Enough digits to give the narrowest bin's width to three.
Digits edge_digits(const Histogram& result) {
  const std::vector<double>& edges = result.edges;
  double narrowest = edges.back() - edges.front();
  for (std::size_t k = 1; k < edges.size(); ++k) {
    narrowest = std::min(narrowest, edges[k] - edges[k - 1]);
  }
  return {std::max(-edges.front(), edges.back()), narrowest / 10};
}

/// Bars start at zero for rates, and at the lowest level otherwise.
std::string bins_section(const Histogram& result, const std::string& height_name, bool rates) {
  if (result.counts.size() > most_listed_bins) return "There are too many to list; see --json.\n";
  const Digits edge = edge_digits(result);
  const auto [lowest, highest] = std::ranges::minmax(result.heights);
  const double base = rates ? 0 : lowest;
  Grid grid{{"from", "to", "count", height_name}};
  for (std::size_t k = 0; k < result.counts.size(); ++k) {
    const double share = highest > base ? (result.heights[k] - base) / (highest - base) : 0;
    grid.push_back({edge(result.edges[k]), edge(result.edges[k + 1]), with_commas(result.counts[k]),
                    with_error(result.heights[k], result.errors[k]),
                    std::string(static_cast<std::size_t>(std::lround(longest_bar * share)), '#')});
  }
  return lay_out(grid, ">>>><");
}

std::string histogram_text(const Histogram& result, const std::string& bins,
                           const std::string& answer) {
  std::string text = rows_section(result.rows, Table(result.table, {}));
  if (result.tied > 0) {
    text += fmt::format("  '{}' repeats an earlier value in {}\n", printable(result.column),
                        counted(result.tied, "row"));
  }
  text += '\n' + bins;
  if (!result.warnings.empty()) text += '\n' + warnings_section(result.warnings);
  return text + '\n' + answer;
}

std::string histogram_json(const Histogram& result, const Json& particulars) {
  Json json{{"column", result.column}, {"rows", rows_json(result.rows)}, {"tied", result.tied}};
  json.update(particulars);
  json.update({{"edges", result.edges},
               {"counts", result.counts},
               {"heights", result.heights},
               {"errors", result.errors},
               {"warnings", result.warnings},
               {"seconds", {{"inference", result.seconds}}}});
  return json_text(json);
}

}  // namespace

std::string blocks_text(const Blocks& result) {
  const bool rates = result.kind != BlocksKind::measurements;
  const std::string answer = fmt::format(
      "{} of constant {} along '{}', at a penalty of {:.3g} each{}.\n",
      counted(result.counts.size(), "block"), rates ? "rate" : "level", printable(result.column),
      result.penalty, result.p0 ? fmt::format(" (p0 = {})", *result.p0) : "");
  return histogram_text(
      result, bins_section(result, rates ? "rate" : printable(result.measured), rates), answer);
}

std::string knuth_text(const KnuthBins& result) {
  const std::string answer = fmt::format(
      "Knuth's rule gives '{}' {} of width {:.6g}: the best {}from 1 to {}.\n",
      printable(result.column), counted(result.counts.size(), "bin"),
      (result.edges.back() - result.edges.front()) / static_cast<double>(result.counts.size()),
      result.complete ? "" : "found ", with_commas(result.most_bins));
  return histogram_text(result, bins_section(result, "rate", true), answer);
}

std::string blocks_json(const Blocks& result) {
  return histogram_json(result, {{"kind", blocks_kind_names[static_cast<int>(result.kind)]},
                                 {"blocks", result.counts.size()},
                                 {"penalty", result.penalty},
                                 {"p0", result.p0 ? Json(*result.p0) : Json()},
                                 {"resolution", result.resolution}});
}

std::string knuth_json(const KnuthBins& result) {
  return histogram_json(result, {{"bins", result.counts.size()},
                                 {"log_posterior", result.log_posterior},
                                 {"most_bins", result.most_bins},
                                 {"resolution", result.resolution},
                                 {"tried", result.tried},
                                 {"complete", result.complete}});
}

}  // namespace kilochain
