#include "host/model/packing.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <Eigen/LU>
#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <limits>
#include <numbers>
#include <utility>

#include "host/model/moment_rule.hpp"

namespace kilochain::model {

namespace {

/// Fitting a rule takes time in the sixth power of the dimension.
constexpr int most_fitted_dimension = 36;
constexpr int fewest_search_rows = 512;
constexpr int fewest_rule_segments = 768;
constexpr int rule_segment_rows = 8;

template <class Visit>
void for_each_index(std::size_t count, const Visit& visit) {
  const auto visit_all = [&](const tbb::blocked_range<std::size_t>& part) {
    for (std::size_t i = part.begin(); i < part.end(); ++i) visit(i);
  };
  const tbb::blocked_range<std::size_t> all(0, count, 1 << 15);
  all.is_divisible() ? tbb::parallel_for(all, visit_all) : visit_all(all);
}

constexpr int rule_size = 8;
using RuleVector = Eigen::Matrix<double, rule_size, 1>;

/// T_0(t) to T_7(t), by the three-term recurrence.
RuleVector chebyshev(double t) {
  RuleVector values;
  values(0) = 1;
  values(1) = t;
  for (int k = 2; k < rule_size; ++k) values(k) = 2 * t * values(k - 1) - values(k - 2);
  return values;
}

}  // namespace

RowPacker::RowPacker(const GeneratedCode& code, const Selection& selection, Interpreter& constants,
                     Expr observed, bool by_group)
    : groupings_(selection.groupings),
      segment_rows_(code.segment_rows),
      row_cost_(code.row_cost),
      quadratic_(groupings_.empty() && rows_are_quadratic(code)) {
  if (code.mesh) mesh_.emplace(*code.mesh, constants);
  for (const Expr column : code.columns) columns_.push_back(constants.once(column));
  const Values keys = constants.once(observed);
  sorted_.resize(selection.rows.size());
  const Grouping* finest = nullptr;
  for (const Grouping& grouping : groupings_) {
    if (finest == nullptr || grouping.labels.size() >= finest->labels.size()) finest = &grouping;
  }
  for (int row = 0; row < std::ssize(sorted_); ++row) {
    sorted_[row] = {
        by_group && finest != nullptr ? finest->of_row[row] : keys(keys.size() == 1 ? 0 : row),
        row};
  }
  boost::sort::pdqsort_branchless(sorted_.begin(), sorted_.end(),
                                  [](const Entry& a, const Entry& b) { return a.key < b.key; });
  // The order is total, so it does not depend on how a sort shares out its work.
  for (auto first = sorted_.begin(), end = first; first != sorted_.end(); first = end) {
    end =
        std::find_if(first + 1, sorted_.end(), [&](const Entry& e) { return e.key != first->key; });
    if (end - first == 1) continue;
    tbb::parallel_sort(first, end, [&](const Entry& a, const Entry& b) {
      return precedes(a.row, b.row) || (!precedes(b.row, a.row) && a.row < b.row);
    });
  }
}

/// Compares bit patterns, which orders the NaNs of unused cells too.
bool RowPacker::precedes(int a, int b) const {
  for (const Values& column : columns_) {
    const auto first = std::bit_cast<std::uint64_t>(column(a));
    const auto second = std::bit_cast<std::uint64_t>(column(b));
    if (first != second) return first < second;
  }
  for (const Grouping& grouping : groupings_) {
    if (grouping.of_row[a] != grouping.of_row[b]) return grouping.of_row[a] < grouping.of_row[b];
  }
  return false;
}

void RowPacker::append(std::vector<Weighted>& merged, Weighted next) const {
  if (merged.empty() || precedes(merged.back().row, next.row) ||
      precedes(next.row, merged.back().row)) {
    merged.push_back(next);
  } else {
    merged.back().weight += next.weight;
  }
}

PackedRows RowPacker::pack(const std::vector<int>& order, const std::map<double, int>& counts,
                           int segment_rows) const {
  PackedRows packed;
  for (const auto& [weight, count] : counts) {
    const int end = packed.row_count + count;
    for (int first = packed.row_count; first < end; first += segment_rows)
      packed.segments.push_back({first, std::min(first + segment_rows, end), weight});
    packed.row_count = end;
  }
  packed.values.resize(order.size() * columns_.size());
  packed.groups.resize(order.size() * groupings_.size());
  for_each_index(order.size(), [&](std::size_t i) {
    for (std::size_t k = 0; k < columns_.size(); ++k)
      packed.values[i * columns_.size() + k] = columns_[k](order[i]);
    for (std::size_t k = 0; k < groupings_.size(); ++k)
      packed.groups[i * groupings_.size() + k] = groupings_[k].of_row[order[i]];
  });
  if (mesh_) packed.mesh = mesh_->of(order);
  packed.row_cost = packed.mesh.edges.empty() ? row_cost_ : mesh_row_cost;
  return packed;
}

PackedRows RowPacker::pack(std::vector<Weighted> merged, int segment_rows) const {
  std::ranges::stable_sort(merged, {}, &Weighted::weight);
  std::vector<int> order;
  std::map<double, int> counts;
  for (const auto [row, weight] : merged) {
    order.push_back(row);
    ++counts[weight];
  }
  return pack(order, counts, segment_rows);
}

PackedRows RowPacker::all(std::vector<int>& packed_row_of) const {
  std::vector<std::uint8_t> repeats(sorted_.size() + 1);
  for_each_index(sorted_.size() - 1, [&](std::size_t i) {
    const int a = sorted_[i].row;
    const int b = sorted_[i + 1].row;
    repeats[i + 1] = sorted_[i].key != sorted_[i + 1].key || precedes(a, b) ? 0 : 1;
  });
  const auto for_each_run = [&](const auto& visit) {
    for (std::size_t first = 0, end = 1; first < sorted_.size(); first = end++) {
      while (repeats[end] != 0) ++end;
      visit(std::span(sorted_).subspan(first, end - first));
    }
  };
  std::map<double, int> counts;
  for_each_run([&](std::span<const Entry> run) { ++counts[static_cast<double>(run.size())]; });
  std::map<double, int> next_places = counts;
  int distinct = 0;
  for (auto& [weight, place] : next_places) distinct += std::exchange(place, distinct);

  std::vector<int> order(distinct);
  packed_row_of.resize(sorted_.size());
  for_each_run([&](std::span<const Entry> run) {
    const int place = next_places[static_cast<double>(run.size())]++;
    order[place] = run.front().row;
    for (const Entry& entry : run) packed_row_of[entry.row] = place;
  });
  return pack(order, counts, segment_rows_);
}

void RowPacker::add_stand_ins(int dimension, DensityInput& input) const {
  const int rows = input.rows.row_count;
  if (quadratic_ && rows > 4 * std::ssize(columns_)) {
    if (std::optional<PackedRows> rule = moment_rule(input.rows, segment_rows_)) {
      if (rows > 3 * fewest_search_rows) input.subsets.push_back(*rule);
      input.condensed.push_back(std::move(*rule));
      return;
    }
  }
  const int shortest = std::max(fewest_search_rows, (input.one_column ? 24 : 48) * dimension);
  if (rows <= 3 * shortest) return;
  input.subsets.push_back(subset(shortest));
  if (input.one_column) {
    // Rows of many components are costly enough for a rule to pay on a shorter table.
    const bool many = dimension >= 12;
    for (const int panels : {32, many && rows < (1 << 15) ? std::max(rows / 128, 48) : 512}) {
      if (rows < (many ? 32 : 64) * panels) break;
      PackedRows rule = condensed(panels);
      if (many ? 3 * rule.row_count < rows : 2 * rule.cost() < input.rows.cost())
        input.condensed.push_back(std::move(rule));
    }
    return;
  }
  for (long size = 16L * shortest; 8 * size < rows; size *= 16)
    input.subsets.push_back(subset(static_cast<int>(size)));
  if (dimension > most_fitted_dimension) return;
  const int size = rule_segment_rows * std::max(fewest_rule_segments, 8 * rule_probes(dimension));
  if (4 * size < rows) input.rule_to_fit = sample_of_groups(size);
}

void RowPacker::sample(std::span<const Entry> entries, int size,
                       std::vector<Weighted>& merged) const {
  const std::size_t count = entries.size();
  const std::size_t longest = std::bit_ceil(count / size + 1);
  const double widest = (entries.back().key - entries.front().key) * 4 / size;
  for (std::size_t first = 0; first < count;) {
    // Lengths are powers of two, so that there are few distinct weights and so few segments.
    std::size_t length = std::min(longest, std::bit_floor(count - first));
    // The extremes stay, since a support that depends on parameters may end at them.
    if (first == 0 || first + length == count) length = first == 0 ? 1 : (length + 1) / 2;
    while (length > 1 && entries[first + length - 1].key - entries[first].key > widest) length /= 2;
    append(merged, {entries[first + length / 2].row, static_cast<double>(length)});
    first += length;
  }
}

PackedRows RowPacker::subset(int size) const {
  std::vector<Weighted> merged;
  sample(sorted_, size, merged);
  return pack(std::move(merged), segment_rows_);
}

PackedRows RowPacker::sample_of_groups(int size) const {
  std::vector<std::vector<int>> sizes;
  for (const Grouping& grouping : groupings_) {
    sizes.emplace_back(grouping.labels.size());
    for (const int group : grouping.of_row) ++sizes.back()[group];
  }
  std::map<std::array<int, 3>, std::vector<Entry>> strata;
  for (const Entry& entry : groupings_.empty() ? std::span<const Entry>() : std::span(sorted_)) {
    std::array<int, 3> rarest{std::numeric_limits<int>::max()};
    for (int k = 0; k < std::ssize(groupings_); ++k) {
      const int group = groupings_[k].of_row[entry.row];
      rarest = std::min(rarest, {sizes[k][group], k, group});
    }
    strata[rarest].push_back(entry);
  }
  std::vector<Weighted> merged;
  if (strata.empty()) sample(sorted_, size, merged);
  for (const auto& [rarest, entries] : strata) {
    const std::size_t share =
        std::max(size * entries.size() / sorted_.size(), size / strata.size());
    sample(entries, static_cast<int>(share) + 1, merged);
  }
  return pack(std::move(merged), rule_segment_rows);
}

/// Halves the panel until it is small enough and its weights are positive; a few rows stay as they
/// are.
void RowPacker::condense(std::span<const Entry> panel, std::size_t most_rows, double widest,
                         std::vector<Weighted>& rule) const {
  const double half_width = (panel.back().key - panel.front().key) / 2;
  const double middle = panel.front().key + half_width;
  const auto first_from = [&](double key) {
    return std::ranges::lower_bound(panel, key, {}, &Entry::key);
  };
  if (panel.size() <= 3 * std::size_t{rule_size} || !(middle > panel.front().key)) {
    for (const Entry& entry : panel) append(rule, {entry.row, 1});
    return;
  }
  if (panel.size() <= most_rows && 2 * half_width <= widest) {
    std::array<int, rule_size> rows{};
    Eigen::Matrix<double, rule_size, rule_size> basis;
    for (int j = 0; j < rule_size; ++j) {
      const double wanted =
          middle - half_width * std::cos((j + 0.5) * std::numbers::pi / rule_size);
      const Entry& node = *std::min(first_from(wanted), panel.end() - 1);
      rows[j] = node.row;
      basis.col(j) = chebyshev((node.key - middle) / half_width);
    }
    RuleVector moments = RuleVector::Zero();
    for (const Entry& entry : panel) moments += chebyshev((entry.key - middle) / half_width);
    const RuleVector weights = basis.partialPivLu().solve(moments);
    if (weights.allFinite() && weights.minCoeff() > 0) {
      for (int j = 0; j < rule_size; ++j) rule.push_back({rows[j], weights(j)});
      return;
    }
  }
  const auto cut = first_from(middle);
  condense({panel.begin(), cut}, most_rows, widest, rule);
  condense({cut, panel.end()}, most_rows, widest, rule);
}

PackedRows RowPacker::condensed(int panels) const {
  std::vector<Weighted> rule;
  condense(sorted_, 4 * sorted_.size() / panels,
           1.01 * (sorted_.back().key - sorted_.front().key) / panels, rule);
  return pack(std::move(rule), segment_rows_);
}

}  // namespace kilochain::model
