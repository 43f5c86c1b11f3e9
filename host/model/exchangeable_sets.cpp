// What the TableModel's exchanges come to in coordinates.
#include <algorithm>

#include "host/model/orbit_starts.hpp"
#include "host/model/table_model.hpp"

namespace kilochain::model {

std::optional<ExchangeableSet> TableModel::set_of(const Exchange& exchange) {
  ExchangeableSet set{{}, exchange.flip ? range_of(exchange.flip->unknown).first : -1};
  for (const std::vector<int>& unknowns : exchange.unknowns) {
    std::vector<int>& coordinates = set.coordinates.emplace_back();
    for (const int unknown : unknowns) {
      const auto [first, size] = range_of(unknown);
      for (int i = first; i < first + size; ++i) coordinates.push_back(i);
    }
  }
  RandomEngine random(0, Stream::checks);
  const Points probe = Points::NullaryExpr(2, dimension(), [&] { return random.normal(); });
  const ParameterValues values = parameters_at(probe);
  for (int member = 1; member < std::ssize(set.coordinates); ++member) {
    Points moved = probe;
    moved(Eigen::all, set.coordinates[0]) = probe(Eigen::all, set.coordinates[member]);
    moved(Eigen::all, set.coordinates[member]) = probe(Eigen::all, set.coordinates[0]);
    if (set.negated >= 0) moved.col(set.negated) *= -1;
    ParameterValues swapped = values;
    exchange.swap(swapped, 0, member);
    if (!std::ranges::equal(swapped, parameters_at(moved), agree)) return std::nullopt;
  }
  return set;
}

std::optional<ExchangeableSet> TableModel::set_of_orbits(const Exchange& exchange) {
  std::optional<ExchangeableSet> set = set_of(exchange);
  const std::vector<int> own = leaves_of({orbits_[exchange.components[0]].period}, Op::parameter);
  const auto period = std::ranges::find_first_of(exchange.unknowns[0], own);
  if (!set || period == exchange.unknowns[0].end()) return std::nullopt;
  const std::vector<int>& slots = set->coordinates[0];
  set->period = static_cast<int>(std::ranges::find(slots, range_of(*period).first) - slots.begin());
  return set;
}

const TableModel::SortedExchanges& TableModel::sorted_exchanges() {
  if (sorted_exchanges_) return *sorted_exchanges_;
  SortedExchanges& sorted = sorted_exchanges_.emplace();
  const auto place = [&](const Exchange& exchange, const std::optional<ExchangeableSet>& set) {
    set ? sorted.folded.push_back(*set) : sorted.unfolded.push_back(exchange);
  };
  for (const Exchange& exchange : symmetries_.of_mixtures()) place(exchange, set_of(exchange));
  for (const Exchange& exchange : symmetries_.orbits) place(exchange, set_of_orbits(exchange));
  return sorted;
}

std::vector<ExchangeableSet> TableModel::exchangeable_sets() { return sorted_exchanges().folded; }

Points TableModel::unfolded_swaps(const Eigen::VectorXd& point, RandomEngine& random) {
  const std::vector<Exchange>& exchanges = sorted_exchanges().unfolded;
  if (exchanges.empty()) return Points::Zero(0, dimension());
  const ParameterValues base = parameters_at(point.transpose());
  ParameterValues all;
  for (const Exchange& exchange : exchanges) {
    for (int a = 0; a < std::ssize(exchange.components); ++a) {
      for (int b = 0; b < a; ++b) {
        ParameterValues swapped = base;
        exchange.swap(swapped, a, b);
        append_draws(all, swapped);
      }
    }
  }
  const Points plain = coordinates_of(all);
  std::vector<Eigen::Index> allowed;
  for (Eigen::Index i = 0; i < plain.rows(); ++i) {
    if (plain.row(i).allFinite()) allowed.push_back(i);
  }
  return finite_coordinates_of(all, random)(allowed, Eigen::all);
}

}  // namespace kilochain::model
