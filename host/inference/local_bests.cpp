#include "host/inference/local_bests.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace kilochain {
namespace {

using Eigen::Index;

std::vector<Index> descending_order(const Eigen::ArrayXd& values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index i) { return -values(i); });
  return order;
}

}  // namespace

Points local_bests(const Points& points, const Eigen::ArrayXd& heights, Index count) {
  const Points sorted = points(descending_order(heights), Eigen::all);
  Eigen::ArrayXXf ranks(sorted.rows(), sorted.cols());
  for (Index i = 0; i < sorted.cols(); ++i) {
    float rank = 0;
    for (const Index point : descending_order(sorted.col(i))) ranks(point, i) = rank++;
  }
  Eigen::ArrayXd isolation = Eigen::ArrayXd::Zero(sorted.rows());
  isolation(0) = std::numeric_limits<double>::infinity();
  Eigen::ArrayXf distances(sorted.rows());
  for (Index point = 1, end = heights.isFinite().count(); point < end; ++point) {
    auto to_higher = distances.head(point);
    to_higher.setZero();
    for (const auto& column : ranks.colwise())
      to_higher += (column.head(point) - column(point)).square();
    isolation(point) = to_higher.minCoeff();
  }
  std::vector<Index> chosen = descending_order(isolation);
  chosen.resize(count);
  return sorted(chosen, Eigen::all);
}

}  // namespace kilochain
