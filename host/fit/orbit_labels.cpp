#include "host/fit/orbit_labels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kilochain {

bool order_by_period(model::TableModel& model, bool priors_differ, model::ParameterValues& values) {
  const Eigen::Index draws = values[0].rows();
  bool relabelled = false;
  for (const model::Exchange& exchange : model.symmetries().orbits) {
    model::Interpreter drawn = model.at(values);
    Eigen::ArrayXXd periods(draws, std::ssize(exchange.components));
    for (Eigen::Index m = 0; m < periods.cols(); ++m)
      periods.col(m) = drawn(model.orbits()[exchange.components[m]].period, draws, 1);
    std::vector<std::vector<int>> orders(draws, std::vector<int>(periods.cols()));
    for (Eigen::Index draw = 0; draw < draws; ++draw) {
      std::iota(orders[draw].begin(), orders[draw].end(), 0);
      std::ranges::sort(orders[draw], {}, [&](int m) { return periods(draw, m); });
    }
    if (priors_differ && std::ranges::count(orders, orders[0]) == draws) continue;
    relabelled = true;
    for (Eigen::Index draw = 0; draw < draws; ++draw) exchange.permute(values, draw, orders[draw]);
  }
  return relabelled;
}

void unwrap_angles(const model::Specification& model, model::ParameterValues& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!model.unknowns[i].prior.circular) continue;
    for (auto angles : values[i].colwise()) {
      const double mean = std::atan2(angles.sin().sum(), angles.cos().sum());
      angles = mean + model::wrapped(angles - mean);
    }
  }
}

}  // namespace kilochain
