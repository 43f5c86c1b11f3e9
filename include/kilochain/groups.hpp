// One independent fit, comparison or mixture for each value of a column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kilochain/compare.hpp"
#include "kilochain/mixture.hpp"

namespace kilochain {

/// The exit status that the command would give for the group alone.
enum class GroupStatus : std::uint8_t { done = 0, failed = 1, bad_input = 2, not_converged = 3 };

/// A cell of the group's line in groups.csv, such as "mu.mean". NaN if it is not known.
struct GroupFigure {
  std::string name;
  double value = 0;
};

struct GroupSummary {
  std::string label{};
  GroupStatus status = GroupStatus::done;
  std::size_t rows = 0;  ///< those used or, after an error, all the group's
  std::string best{};    ///< the winning model or count of components, if there is one
  std::vector<GroupFigure> figures{};
  std::string message{};  ///< the error, or the warnings
  std::string json{};     ///< on one line: the result's keys and "status", or "error" and "status"
  std::string text{};     ///< the main figures, on one line
};

using GroupResult = std::variant<std::monostate, Result, Comparison, MixtureChoice>;

struct Group {
  GroupSummary summary;
  /// These two are there only under By::keep_results, and not after an error.
  GroupResult result{};
  std::optional<Table> table{};
};

struct By {
  std::string column;
  /// Called on the caller's thread for each group, in order of first appearance.
  std::function<void(Group&&)> each{};
  bool keep_results = false;  ///< whether it gets the draws too; a resumed run cannot give them
};

struct GroupTally {
  std::string column;
  std::size_t groups = 0;  ///< in the table; after an interruption the next four add up to fewer
  std::size_t done = 0;
  std::size_t not_converged = 0;
  std::size_t bad_input = 0;
  std::size_t failed = 0;
  std::size_t blank_rows = 0;  ///< which are in no group
  bool interrupted = false;
  bool out_of_time = false;  ///< whether it was Options::max_time that interrupted it
  std::vector<std::string> warnings{};

  std::size_t finished() const { return done + not_converged + bad_input + failed; }
  /// The worst group's: failed, then bad input, then not converged.
  GroupStatus status() const {
    if (failed > 0) return GroupStatus::failed;
    if (bad_input > 0) return GroupStatus::bad_input;
    return not_converged > 0 ? GroupStatus::not_converged : GroupStatus::done;
  }
};

/// These throw InputError for a fault in the model, the options or the choice of column. A fault in
/// a group's rows is that group's status, and the others go on. If Options::checkpoint names a
/// folder, summary.json and groups.csv are written there as well.
GroupTally fit_by(const By& by, const Table& table, const ModelText& model,
                  const Options& options = {});
GroupTally compare_by(const By& by, const Table& table, std::span<const ModelText> models,
                      const CompareOptions& options = {});
GroupTally mixture_by(const By& by, const Table& table, const MixtureRequest& request,
                      const Options& options = {});

/// The seed with which a group is fitted. On the CPU, its rows alone give the same numbers with it.
std::uint64_t group_seed(std::uint64_t seed, std::string_view label);

}  // namespace kilochain
