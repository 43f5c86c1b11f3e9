#include "host/model/oversights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/column/lookup.hpp"
#include "host/column/rounding.hpp"
#include "host/model/parts.hpp"

namespace kilochain::model {
namespace {

/// A bound written to four digits is still the cut's.
constexpr double same_bound = 1e-3;

/// The observed expression where its one column has a value.
double observed_at(TableModel& model, Expr observed, double cell) {
  return model.constants()(observed.graph->substitute(observed, [&](Expr x) -> std::optional<Expr> {
    if (x->domain == whole) return x;
    if (x->op != Op::column && x->op != Op::blank) return std::nullopt;
    return x.constant(x->op == Op::column ? cell : 0);
  }))(0);
}

/// Whether the distribution has values beyond `end` in some row. `side` is -1 for below.
bool reaches_beyond(TableModel& model, const Distribution& distribution, double end, double side) {
  return std::ranges::any_of(parts_of(distribution).parts, [&](const Part& part) {
    const Interval range =
        part.errors ? part.of_measured.range
                    : support_of(*part.family, part.arguments).within(part.of_true.range);
    const Expr own = side < 0 ? range.low : range.high;
    return !own->varies &&
           (side * (model.constants()(own) - end) > same_bound * std::abs(end)).any();
  });
}

/// Whether a bound reads a column that the rows were cut on otherwise than by a range, as
/// truncate(d, 3 * error, inf) does after `x / error > 3`.
bool follows_irregular_cut(const Table& table, const Distribution& distribution) {
  const auto is_irregular = [&](int column) {
    const auto cut =
        std::ranges::find(table.cuts(), static_cast<std::size_t>(column), &Cut::column);
    return cut != table.cuts().end() && !cut->is_whole;
  };
  const auto follows = [&](const Effect& effect) {
    return effect.kind == Effect::Kind::truncated &&
           std::ranges::any_of(leaves_of(effect.arguments, Op::column), is_irregular);
  };
  return distribution.any(
      [&](const Distribution& part) { return std::ranges::any_of(part.effects, follows); });
}

std::optional<std::string> ignored_cut(TableModel& model, const Observation& observation,
                                       const Cut& cut) {
  const Distribution& distribution = observation.distribution;
  if (distribution.has(Effect::Kind::selected)) return std::nullopt;
  const Table& table = *model.selection().table;
  const auto warning = [&](const std::string& remedy) {
    return fmt::format(
        "The rows were cut on '{}' ({}), but the distribution at {} takes no account of that, "
        "which "
        "biases the fit and can invent components. {}",
        table.columns()[cut.column].name(), table.preparation().where,
        syntax::place(model.specification().text, observation.span), remedy);
  };
  const bool is_bounded = std::isfinite(cut.low) || std::isfinite(cut.high);
  const bool is_truncated = distribution.has(Effect::Kind::truncated);
  const auto irregular = [&] {
    return warning(is_truncated ? "Its truncation covers a range alone; write the rest of the cut "
                                  "as a bound that reads the other columns, or with selected."
                                : "Write the cut into it with truncate or selected.");
  };
  // The cut may be a range of what is observed, though it is none of any one column.
  if (cells_read(observation.value).size() > 1) {
    if (is_truncated || (cut.is_whole && !is_bounded)) return std::nullopt;
    return irregular();
  }
  if (!cut.is_whole && !follows_irregular_cut(table, distribution)) return irregular();
  if (!is_bounded) return std::nullopt;
  const Values& cells = model.constants()(
      observation.value.graph->leaf(Op::column, static_cast<int>(cut.column), per_row));
  const auto at = [&](double cell) { return observed_at(model, observation.value, cell); };
  const bool falls = at(cells.minCoeff()) > at(cells.maxCoeff());
  const auto end = [&](double cell, double side) {
    return std::isfinite(cell) && std::isfinite(at(cell)) ? at(cell) : side * KILOCHAIN_INFINITY;
  };
  const double low = end(falls ? cut.high : cut.low, -1);
  const double high = end(falls ? cut.low : cut.high, 1);
  // A cut on rounded values acts up to a step beyond its bound.
  std::vector<double> sorted(cells.data(), cells.data() + cells.size());
  std::erase_if(sorted, [](double cell) { return std::isnan(cell); });
  std::ranges::sort(sorted);
  const double step = find_rounding(ties_of(sorted), false).step;
  if (!reaches_beyond(model, distribution, end(falls ? cut.high + step : cut.low - step, -1), -1) &&
      !reaches_beyond(model, distribution, end(falls ? cut.low - step : cut.high + step, 1), 1)) {
    return std::nullopt;
  }
  return warning(fmt::format("Wrap it in truncate(..., {:.10g}, {:.10g}).", low, high));
}

std::optional<std::string> ignored_twin_cut(const Table& table, const Observation& observation,
                                            std::size_t column) {
  const Distribution& distribution = observation.distribution;
  const std::optional<std::size_t> twin = cut_twin_of(table, column);
  if (!twin || distribution.has(Effect::Kind::truncated) ||
      distribution.has(Effect::Kind::selected)) {
    return std::nullopt;
  }
  return fmt::format(
      "The rows were cut on '{0}', which ranks them as '{1}' does, so '{1}' is cut too. The model "
      "takes no account of that, which biases the fit and can invent components. Write the cut in "
      "terms of '{1}', and truncate to it.",
      table.columns()[*twin].name(), table.columns()[column].name());
}

std::optional<std::string> ignored_limits(TableModel& model, const Observation& observation,
                                          std::size_t column) {
  const Table& table = *model.selection().table;
  const std::optional<std::size_t> index = limit_flag_of(table, column);
  if (observation.distribution.limit || !index) return std::nullopt;
  const std::vector<int> read = leaves_of(model.specification().observed_expressions(), Op::column);
  if (std::ranges::count(read, static_cast<int>(*index)) > 0) return std::nullopt;
  const Column& observed = table.columns()[column];
  const Column& flags = table.columns()[*index];
  std::size_t limits = 0;
  std::size_t used = 0;
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    if (flags.is_blank(row) || flags.numbers()[row] == 0 || observed.is_blank(row)) continue;
    ++limits;
    used += std::ranges::binary_search(model.selection().rows, row) ? 1 : 0;
  }
  if (limits == 0) return std::nullopt;
  return fmt::format(
      "The column '{0}' marks {1} of the values of '{2}' as limits, and the model ignores it: "
      "{3} fitted as measurements, {4} skipped. Wrap the distribution at {5} in censor(..., "
      "{6}){7}.",
      flags.name(), limits, observed.name(), used, limits - used,
      syntax::place(model.specification().text, observation.span),
      flags.is_text() ? "flag" : flags.name(),
      flags.is_text() ? ", where the flag is 1 for '<', -1 for '>' and otherwise 0" : "");
}

}  // namespace

std::vector<std::string> find_oversights(TableModel& model) {
  const Table& table = *model.selection().table;
  std::vector<std::string> warnings;
  for (const Observation& observation : model.specification().observations) {
    for (const int column : cells_read(observation.value)) {
      if (const auto warning = ignored_limits(model, observation, column)) {
        warnings.push_back(*warning);
      }
      if (const auto warning = ignored_twin_cut(table, observation, column)) {
        warnings.push_back(*warning);
      }
      const auto cut =
          std::ranges::find(table.cuts(), static_cast<std::size_t>(column), &Cut::column);
      if (cut == table.cuts().end()) continue;
      if (const auto warning = ignored_cut(model, observation, *cut)) warnings.push_back(*warning);
    }
  }
  return warnings;
}

}  // namespace kilochain::model
