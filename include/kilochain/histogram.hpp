// Histograms whose bins the data choose: Bayesian blocks, and Knuth's rule.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kilochain/error.hpp"
#include "kilochain/result.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

struct Histogram {
  std::string table;
  std::string column;  ///< what lies along the axis
  Rows rows;
  /// Ascending. A bin holds its lower edge, and the last bin its upper edge too.
  std::vector<double> edges;
  std::vector<std::uint64_t> counts;  ///< of the events, or the measurements, in each bin
  /// Events for each unit of the axis, or the weighted mean of the measurements.
  std::vector<double> heights;
  std::vector<double> errors;  ///< the standard errors of the heights, given the edges
  std::size_t tied = 0;        ///< rows whose place on the axis repeats an earlier row's
  std::vector<std::string> warnings;
  double seconds = 0;
};

enum class BlocksKind : std::uint8_t { events, counts, measurements };

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 3> blocks_kind_names{"events", "counts",
                                                                   "measurements"};

/// Names of columns. With `column` alone, each row is an event.
struct BlocksColumns {
  std::string column;    ///< events, the centres of bins, or the places of measurements
  std::string counts{};  ///< the events in each bin
  std::string width{};   ///< of each bin, if they differ
  std::string values{};  ///< measurements
  std::string error{};   ///< their standard errors
};

/// The same in memory. Spans are empty or equally long, and numbers that are not finite are blanks.
struct BlocksData {
  std::span<const double> column;
  std::span<const double> counts{};
  std::span<const double> width{};
  std::span<const double> values{};
  std::span<const double> error{};
};

struct BlocksOptions {
  double p0 = 0.05;                 ///< the chance of finding a change where there is none
  std::optional<double> penalty{};  ///< what a block costs in log likelihood; overrides p0
  /// Events are rounded to this step first; 0 takes them as they are. By default it is the step of
  /// any grid on which many are heaped.
  std::optional<double> resolution{};
};

struct Blocks : Histogram {
  BlocksKind kind = BlocksKind::events;
  std::string measured;  ///< the name of the counts or the measurements, if any
  double penalty = 0;
  std::optional<double> p0;  ///< unless the penalty was given
  double resolution = 0;     ///< the step to which events were rounded, if they were
};

/// The best division into blocks of constant rate or level (Scargle et al. 2013).
/// Throws InputError for a bad column, cell or option.
Blocks blocks(const Table& table, const BlocksColumns& columns, const BlocksOptions& options = {});
Blocks blocks(const BlocksData& data, const BlocksOptions& options = {});

struct KnuthOptions {
  bool exhaustive = false;  ///< whether to try even the counts that screening rules out
  int threads = 0;          ///< 0 uses every core
};

struct BinCountScore {
  std::size_t bins = 0;
  double log_posterior = 0;  ///< relative to that of one bin
};

struct KnuthBins : Histogram {
  double log_posterior = 0;   ///< relative to that of one bin
  std::size_t most_bins = 0;  ///< the number of values, or of recording steps if that is less
  double resolution = 0;      ///< the recording step
  std::size_t tried = 0;      ///< bin counts
  /// False if the search ran out of work while other counts could still have won.
  bool complete = true;
  /// Ascending: the best count, and at most a few thousand of the others tried.
  std::vector<BinCountScore> curve;
};

/// The most probable number of equal bins (Knuth 2006). Throws InputError for a bad column or cell.
KnuthBins knuth(const Table& table, const std::string& column, const KnuthOptions& options = {});
/// Numbers that are not finite are blanks.
KnuthBins knuth(std::span<const double> values, const KnuthOptions& options = {});

/// What the commands print with --json.
std::string blocks_json(const Blocks& result);
std::string knuth_json(const KnuthBins& result);

/// What they print without it.
std::string blocks_text(const Blocks& result);
std::string knuth_text(const KnuthBins& result);

}  // namespace kilochain
