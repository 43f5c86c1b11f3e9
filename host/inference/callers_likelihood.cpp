#include "host/inference/callers_likelihood.hpp"

#include <limits>

namespace kilochain {
namespace {

using kernels::SuppliedRows;

/// `rows` may lie in either memory.
Batch batch_in(kernels::Matrix rows, Eigen::Index points, int parameters, bool with_gradients) {
  return {.points = static_cast<std::size_t>(points),
          .parameters = static_cast<std::size_t>(parameters),
          .stride = static_cast<std::size_t>(rows.stride),
          .values = rows.from(SuppliedRows{parameters}.values()).data,
          .log_likelihood = rows.from(SuppliedRows::log_likelihood).data,
          .gradient = with_gradients ? rows.from(SuppliedRows::gradient).data : nullptr};
}

}  // namespace

void ask_caller(const Likelihood& likelihood, Device& device, MatrixBuffer& exchange,
                const MatrixBuffer& point, bool with_gradients) {
  const SuppliedRows rows{static_cast<int>(exchange.rows() / 2)};
  if (likelihood.on_device) {
    Batch batch = batch_in(exchange.view(), exchange.chains(), rows.dimension, with_gradients);
    batch.stream = device.stream();
    likelihood.evaluate(batch);
    return;
  }
  const Eigen::MatrixXd values = exchange.download(rows.values(), rows.dimension);
  const Eigen::ArrayXd log_priors = point.download(kernels::PointRows::log_prior, 1);
  std::vector<Eigen::Index> inside;
  for (Eigen::Index i = 0; i < values.rows(); ++i) {
    if (std::isfinite(log_priors(i)) && values.row(i).allFinite()) inside.push_back(i);
  }
  Eigen::MatrixXd asked = Eigen::MatrixXd::Zero(std::ssize(inside), rows.size());
  asked.rightCols(rows.dimension) = values(inside, Eigen::all);
  if (!inside.empty()) {
    likelihood.evaluate(
        batch_in({asked.data(), asked.rows()}, asked.rows(), rows.dimension, with_gradients));
  }
  constexpr double impossible = -std::numeric_limits<double>::infinity();
  auto heights = asked.col(SuppliedRows::log_likelihood).array();
  heights = heights.isFinite().select(heights, impossible);
  Eigen::MatrixXd answers = Eigen::MatrixXd::Zero(values.rows(), rows.values());
  answers.col(SuppliedRows::log_likelihood).setConstant(impossible);
  answers(inside, Eigen::all) = asked.leftCols(rows.values());
  exchange.upload(0, answers);
}

}  // namespace kilochain
