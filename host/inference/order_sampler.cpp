#include "host/inference/order_sampler.hpp"

#include <cmath>

#include "host/inference/proposal.hpp"

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::Index;

constexpr double flat_share = 0.2;
constexpr double flattening = 3;

/// Sinkhorn's scaling of exp(gains), to rows and columns that sum to 1. It is slow on a sharp
/// matrix, so it starts from a root of that and squares it.
ArrayXXd doubly_stochastic(const ArrayXXd& gains) {
  const int squarings = std::ilogb(1 + gains.abs().maxCoeff());
  ArrayXXd logs = gains * std::ldexp(0.5, -squarings);
  for (int stage = 0; stage <= squarings; ++stage) {
    logs *= 2;
    for (int step = 0; step < 32; ++step) {
      logs.colwise() -= log_sum_exp(logs);
      logs.rowwise() -= log_sum_exp(logs.transpose()).transpose();
    }
  }
  return logs.max(-30).exp();
}

/// A row's odds on a column are its share of it, over the share of the rows to come. So a column
/// that no later row wants is taken in time.
ArrayXXd odds_of(const ArrayXXd& gains) {
  ArrayXXd odds = doubly_stochastic(gains).transpose();
  ArrayXd later = ArrayXd::Constant(odds.rows(), 1e-9);
  for (Index row = odds.cols() - 1; row >= 0; --row) {
    const ArrayXd share = odds.col(row);
    odds.col(row) /= later;
    later += share;
  }
  return odds;
}

}  // namespace

OrderSampler::OrderSampler(const ArrayXXd& gains)
    : odds_{odds_of(gains), odds_of(gains / flattening)} {}

std::vector<int> OrderSampler::draw(RandomEngine& random) const {
  const ArrayXXd& odds = odds_[random.uniform() < flat_share ? 1 : 0];
  ArrayXd free = ArrayXd::Ones(odds.rows());
  std::vector<int> order;
  for (const auto& own : odds.colwise()) {
    double left = random.uniform() * (own * free).sum();
    int chosen = 0;
    for (int column = 0; column < free.size() && left > 0; ++column) {
      if (free(column) == 0) continue;
      chosen = column;
      left -= own(column);
    }
    free(chosen) = 0;
    order.push_back(chosen);
  }
  return order;
}

double OrderSampler::probability(const std::vector<int>& order) const {
  const auto under = [&](const ArrayXXd& odds) {
    ArrayXd free = ArrayXd::Ones(odds.rows());
    double product = 1;
    for (Index row = 0; row < odds.cols(); ++row) {
      product *= odds(order[row], row) / (odds.col(row) * free).sum();
      free(order[row]) = 0;
    }
    return product;
  };
  return (1 - flat_share) * under(odds_[0]) + flat_share * under(odds_[1]);
}

}  // namespace kilochain
