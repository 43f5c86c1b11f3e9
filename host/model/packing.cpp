#include "host/model/packing.hpp"

#include <tbb/parallel_sort.h>

#include <Eigen/LU>
#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

namespace kilochain::model {

namespace {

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
                     Expr observed)
    : groupings_(selection.groupings), segment_rows_(code.segment_rows), row_cost_(code.row_cost) {
  if (code.mesh) mesh_.emplace(*code.mesh, constants);
  for (const Expr column : code.columns) columns_.push_back(&constants(column));
  const Values& keys = constants(observed);
  sorted_.resize(selection.rows.size());
  for (int row = 0; row < std::ssize(sorted_); ++row) {
    sorted_[row] = {keys(keys.size() == 1 ? 0 : row), row};
  }
  // The order is total, so it does not depend on how the sort shares out its work.
  tbb::parallel_sort(sorted_, [&](const Entry& a, const Entry& b) {
    if (a.key != b.key) return a.key < b.key;
    return precedes(a.row, b.row) || (!precedes(b.row, a.row) && a.row < b.row);
  });
}

/// Compares bit patterns, which orders the NaNs of unused cells too.
bool RowPacker::precedes(int a, int b) const {
  for (const Values* column : columns_) {
    const auto first = std::bit_cast<std::uint64_t>((*column)(a));
    const auto second = std::bit_cast<std::uint64_t>((*column)(b));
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

std::vector<int> RowPacker::pack(const std::vector<Weighted>& merged, PackedRows& packed) const {
  std::vector<int> order(merged.size());
  std::iota(order.begin(), order.end(), 0);
  const auto weight_of = [&](int i) { return merged[i].weight; };
  if (!std::ranges::is_sorted(order, {}, weight_of)) std::ranges::stable_sort(order, {}, weight_of);

  std::vector<int> destination(merged.size());
  packed.values.reserve(merged.size() * columns_.size());
  for (const int index : order) {
    const auto [row, weight] = merged[index];
    for (const Values* column : columns_) packed.values.push_back((*column)(row));
    for (const Grouping& grouping : groupings_) packed.groups.push_back(grouping.of_row[row]);
    if (packed.segments.empty() || packed.segments.back().weight != weight ||
        packed.row_count - packed.segments.back().begin == segment_rows_) {
      packed.segments.push_back({packed.row_count, packed.row_count, weight});
    }
    destination[index] = packed.row_count++;
    ++packed.segments.back().end;
  }
  if (mesh_) {
    for (int& index : order) index = merged[index].row;
    packed.mesh = mesh_->of(order);
  }
  packed.row_cost = packed.mesh.edges.empty() ? row_cost_ : mesh_row_cost;
  return destination;
}

PackedRows RowPacker::all(std::vector<int>& packed_row_of) const {
  std::vector<Weighted> merged;
  packed_row_of.resize(sorted_.size());
  for (const Entry& entry : sorted_) {
    append(merged, {entry.row, 1});
    packed_row_of[entry.row] = static_cast<int>(merged.size()) - 1;
  }
  PackedRows packed;
  const std::vector<int> destination = pack(merged, packed);
  for (int& row : packed_row_of) row = destination[row];
  return packed;
}

PackedRows RowPacker::subset(int size) const {
  const std::size_t count = sorted_.size();
  const std::size_t longest = std::bit_ceil(count / size + 1);
  const double widest = (sorted_.back().key - sorted_.front().key) * 4 / size;
  std::vector<Weighted> merged;
  for (std::size_t first = 0; first < count;) {
    // Lengths are powers of two, so that there are few distinct weights and so few segments.
    std::size_t length = std::min(longest, std::bit_floor(count - first));
    // The extremes stay, since a support that depends on parameters may end at them.
    if (first == 0 || first + length == count) length = first == 0 ? 1 : (length + 1) / 2;
    while (length > 1 && sorted_[first + length - 1].key - sorted_[first].key > widest) length /= 2;
    append(merged, {sorted_[first + length / 2].row, static_cast<double>(length)});
    first += length;
  }
  PackedRows packed;
  pack(merged, packed);
  return packed;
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
  PackedRows packed;
  pack(rule, packed);
  return packed;
}

}  // namespace kilochain::model
